#include "backend/backend.h"

#include <fmt/format.h>

#include "base/text.h"

namespace m1pmu {
namespace {

// Where an address is, in the terms that a snippet's author has.
std::string describe_address(const Workload& workload, Address address) {
  constexpr std::int64_t kNear = kGiB;
  const auto from_memory = static_cast<std::int64_t>(address - layout::kMemory);
  const auto from_stack = static_cast<std::int64_t>(address - layout::kStackPointer);
  if (from_memory > -kNear && address < layout::kEnd) {
    return fmt::format("x28{:+#x} (the memory has {}; '//@ memory' sets that)", from_memory,
                       format_bytes(workload.memory.bytes));
  }
  if (from_stack > -kNear && from_stack < kNear) {
    return fmt::format(
        "sp{:+#x} (the stack has 1 MiB, and every repetition must pop what it pushes)", from_stack);
  }
  if (address >= layout::kCode && address < layout::kMemory) {
    return fmt::format("{:#x} (code and '//@ support' are not writable)", address);
  }
  return fmt::format("{:#x} (x28 points to the memory; other registers start as 0)", address);
}

std::string describe_fault(const Workload& workload, FaultKind kind, Address pc,
                           std::optional<Address> address) {
  switch (kind) {
    case FaultKind::BadAddress:
      return "accessed a bad address" +
             (address ? ", " + describe_address(workload, *address) : "");
    case FaultKind::BadJump:
      return fmt::format("jumped out of its code, to {:#x} (x30 starts as 0: 'ret' needs a call)",
                         address.value_or(pc));
    case FaultKind::Misaligned:
      return "made a misaligned access (sp must be a multiple of 16, and atomics aligned)";
    case FaultKind::IllegalInstruction:
      return "ran an instruction that this core lacks or keeps from user code, or ran into data";
    case FaultKind::Trap:
      break;
  }
  return "hit a breakpoint or made a system call";
}

}  // namespace

Error timeout_error(const Workload& workload, Seconds timeout, std::optional<int> line) {
  return {ErrorKind::Timeout,
          fmt::format("a run did not end in {:.3g} s; look for an endless loop, or raise --timeout",
                      timeout.count()),
          workload.file, line};
}

Error fault_error(const Workload& workload, Variant variant, FaultKind kind, Address pc,
                  std::optional<Address> address) {
  return {ErrorKind::Fault,
          fmt::format("the {} {}", variant == Variant::Fake ? "fake side" : "snippet",
                      describe_fault(workload, kind, pc, address)),
          workload.file, workload.program(variant).line_at(pc)};
}

}  // namespace m1pmu
