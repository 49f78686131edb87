#pragma once

#include <optional>
#include <set>
#include <vector>

#include "backend/backend.h"

namespace m1pmu {

// Adds up the windows of one run. What one of them did not count is not counted.
Reading sum_of_windows(const std::vector<Reading>& windows);

// A simulated run yields every event, so one run serves several selections. No event reads a run
// twice, so each of an event's samples still has a run of its own.
class SharedRun {
 public:
  // A run that only looked for events may be too cold to be a sample.
  enum class Use { Look, Sample };

  SharedRun() = default;
  // `request` has read the run, of which `windows` are the parts.
  SharedRun(const RunRequest& request, Use use, std::vector<Recount> windows,
            std::uint64_t most_readings);

  // Nothing if the request needs a run of its own.
  std::optional<Reading> read(const RunRequest& request, Use use);

 private:
  bool admit(const RunRequest& request);

  std::vector<Recount> windows_;
  Use use_ = Use::Look;
  std::set<EventId> readers_;
  std::uint64_t readings_left_ = 0;
};

}  // namespace m1pmu
