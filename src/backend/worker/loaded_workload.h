#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <span>

#include "backend/inputs.h"
#include "backend/worker/fault_handler.h"
#include "base/mapping.h"
#include "snippet/harness/workload.h"

namespace m1pmu {

std::uint64_t host_page_size();

// A workload that is mapped into this process's own address space. Every page has been written, so
// that a run takes no page fault.
class LoadedWorkload {
 public:
  // Throws Limit if there is not the memory, and Refused if code cannot be made executable.
  LoadedWorkload(const Workload& workload, std::uint64_t seed);

  // Runs a program once, and then restores any thread state that it changed (see thread_state.h).
  CallOutcome run(const RunRequest& request, const FaultHandler::HaveFrozen& have_frozen = {});
  std::uint64_t handled_faults() const { return fault_handler_ ? fault_handler_->passes() : 0; }
  const Mailbox& mailbox() const;

 private:
  std::span<std::byte> map(Address address, std::uint64_t bytes);
  void map_segment(const DataSegment& segment);
  void map_code(Address base, const Words& words);

  const Workload& workload_;
  Inputs inputs_;
  std::list<Mapping> mappings_;
  std::optional<FaultHandler> fault_handler_;
};

}  // namespace m1pmu
