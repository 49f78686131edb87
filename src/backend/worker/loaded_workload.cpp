#include "backend/worker/loaded_workload.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "backend/worker/kernel_entry.h"
#include "backend/worker/thread_state.h"
#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

Mailbox& loaded_mailbox() { return *reinterpret_cast<Mailbox*>(layout::kMailbox); }

}  // namespace

std::uint64_t host_page_size() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

LoadedWorkload::LoadedWorkload(const Workload& workload, std::uint64_t seed)
    : workload_(workload), inputs_(workload, seed) {
  std::memset(map(layout::kMailbox, layout::kAlignment).data(), 0, layout::kAlignment);
  std::memset(map(layout::kStack, layout::kStackBytes).data(), 0, layout::kStackBytes);
  const MemoryPlan& memory = workload.memory;
  const std::uint64_t bytes = memory.mapped_bytes(host_page_size());
  for (std::uint64_t region = 0; region < memory.regions && bytes != 0; ++region) {
    inputs_.add_region(map(memory.base(region), bytes));
  }
  for (const DataSegment& block : memory.blocks) map_segment(block);
  for (const Program& program : workload.programs) {
    if (!program.code.empty()) map_code(program.base, program.code);
    for (const DataSegment& segment : program.linked->segments) map_segment(segment);
  }
  if (workload.handler_window) {
    fault_handler_.emplace(*workload.handler_window, loaded_mailbox());
    map_code(layout::kFaultHandler, fault_handler_->code());
  }
  save_thread_state();
}

CallOutcome LoadedWorkload::run(const RunRequest& request,
                                const FaultHandler::HaveFrozen& have_frozen) {
  if (fault_handler_ && request.rehearsed_faults != 0) {
    fault_handler_->rehearse(request.rehearsed_faults);
    return {};
  }
  inputs_.before_run(request, loaded_mailbox());
  const Program& program = workload_.program(request.variant);
  if (fault_handler_) fault_handler_->start_run(program, have_frozen);
  if (workload_.enters_kernel) {
    sleep_and_call(program.entry);
  } else {
    reinterpret_cast<void (*)()>(program.entry)();
  }
  restore_thread_state();
  if (fault_handler_) fault_handler_->end_run();
  return inputs_.after_run(request, loaded_mailbox());
}

const Mailbox& LoadedWorkload::mailbox() const { return loaded_mailbox(); }

std::span<std::byte> LoadedWorkload::map(Address address, std::uint64_t bytes) {
  const Mapping& mapping =
      mappings_.emplace_back(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE);
  if (!mapping) {
    throw Error(ErrorKind::Limit,
                fmt::format("cannot map {} at {:#x}: {}. Ask for less memory, or raise `ulimit -v`",
                            format_bytes(static_cast<double>(bytes)), address, errno_text(errno)));
  }
  // A huge page would hide TLB misses. This call fails only if the kernel has no huge pages.
  madvise(mapping.address(), bytes, MADV_NOHUGEPAGE);
  return mapping.bytes();
}

void LoadedWorkload::map_segment(const DataSegment& segment) {
  const std::span<std::byte> mapping = map(segment.base, segment.bytes);
  inputs_.add_segment(mapping, segment);
  if (!segment.writable && mprotect(mapping.data(), mapping.size(), PROT_READ) != 0) {
    throw Error(ErrorKind::Limit, "cannot protect the function's constants: " + errno_text(errno));
  }
}

void LoadedWorkload::map_code(Address base, const Words& words) {
  const std::size_t bytes = words.size() * kWordBytes;
  char* const code = reinterpret_cast<char*>(map(base, bytes).data());
  std::memcpy(code, words.data(), bytes);
  if (mprotect(code, bytes, PROT_READ | PROT_EXEC) != 0) {
    throw Error(ErrorKind::Refused,
                fmt::format("cannot make the snippet's code executable: {}. Allow m1pmu execmem in "
                            "SELinux, or run it outside the service that denies it",
                            errno_text(errno)));
  }
  __builtin___clear_cache(code, code + bytes);
}

}  // namespace m1pmu
