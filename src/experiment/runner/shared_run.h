#pragma once

#include <optional>
#include <set>
#include <vector>

#include "backend/backend.h"

namespace m1pmu {

// Adds up the windows of one run. A counter that has no count in any one window has none in the
// sum.
Reading sum_of_windows(const std::vector<Reading>& windows);

// The simulator counts every event in each run, so one run can answer requests for several
// selections. No event is read from the same run twice, so an event's samples still come from
// different runs.
class SharedRun {
 public:
  // A Look only checks which events count, and a Sample is kept as a measurement. The two never
  // share a run, since a look may have run with cold caches.
  enum class Use { Look, Sample };

  SharedRun() = default;
  // `request` is the one that caused the run, and `windows` are the run's parts. The run answers
  // `most_readings` requests at most, that one included.
  SharedRun(const RunRequest& request, Use use, std::vector<Recount> windows,
            std::uint64_t most_readings);

  // Answers the request from this run. Returns nothing if it needs a run of its own.
  std::optional<Reading> read(const RunRequest& request, Use use);

 private:
  bool admit(const RunRequest& request);

  std::vector<Recount> windows_;
  Use use_ = Use::Look;
  std::set<EventId> readers_;
  std::uint64_t readings_left_ = 0;
};

}  // namespace m1pmu
