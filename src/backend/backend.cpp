#include "backend/backend.h"

#include <fmt/format.h>

#include "base/text.h"

namespace m1pmu {
namespace {

// Where an address is, relative to the registers that a snippet's author knows.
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

// Describes an address in the terms that a function's author knows: its arguments and its
// variables.
std::string describe_function_address(const Workload& workload, const Program& program,
                                      Address address) {
  constexpr std::uint64_t kNear = kMiB;
  const MemoryPlan& memory = workload.memory;
  if (address >= layout::kBlocks - kNear && address < layout::kEnd) {
    return fmt::format("{:#x} (past the end of a string, a file, a list or a struct of --args)",
                       address);
  }
  if (address >= layout::kMemory - kNear && address < layout::kEnd) {
    std::uint64_t region = memory.regions - 1;
    while (region > 0 && address < memory.base(region) - kNear) --region;
    return fmt::format("mem{:+#x}{} (each mem has {}; --memory sets that)",
                       static_cast<std::int64_t>(address - memory.base(region)),
                       memory.regions > 1 ? fmt::format(" of mem number {}", region + 1) : "",
                       format_bytes(memory.bytes));
  }
  if (address < layout::kStack && address >= layout::kStack - kGiB) {
    return fmt::format("{:#x} (the stack has 1 MiB, and it overflowed)", address);
  }
  if (address / layout::kCodeStride == program.base / layout::kCodeStride) {
    return fmt::format("{:#x} (a write to code or a constant, or past the file's own data)",
                       address);
  }
  return fmt::format("{:#x} (a pointer needs 'mem' in --args, and pointers within it are null)",
                     address);
}

std::string describe_function_fault(const Workload& workload, const Program& program,
                                    FaultKind kind, Address address) {
  if (kind == FaultKind::BadAddress) {
    return "accessed a bad address, " + describe_function_address(workload, program, address);
  }
  return fmt::format(
      "jumped out of its code, to {:#x} (look at the function pointers that it calls)", address);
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
  const Program& program = workload.program(variant);
  const char* subject = workload.calls_function ? "function" : "snippet";
  const bool has_address = kind == FaultKind::BadJump || (kind == FaultKind::BadAddress && address);
  const LinkedCode& linked = *program.linked;
  if (linked.withheld.contains(pc))
    return {ErrorKind::Refused, linked.withheld.at(pc), workload.file};
  const auto missing = linked.missing.upper_bound(address.value_or(pc));
  if (missing != linked.missing.begin() && address.value_or(pc) < std::prev(missing)->second.end) {
    return {ErrorKind::Fault, "the code reached " + std::prev(missing)->second.complaint,
            workload.file};
  }
  const std::optional<std::string> place = symbol_and_offset(linked.symbols, pc);
  return Error(Failure{
      ErrorKind::Fault,
      fmt::format("{}the {} {}", place ? "at " + *place + ", " : "",
                  variant == Variant::Fake ? "fake side" : subject,
                  workload.calls_function && has_address
                      ? describe_function_fault(workload, program, kind, address.value_or(pc))
                      : describe_fault(workload, kind, pc, address)),
      workload.file, program.line_at(pc), kind});
}

}  // namespace m1pmu
