#include "experiment/runner/shared_run.h"

#include <algorithm>

namespace m1pmu {

Reading sum_of_windows(const std::vector<Reading>& windows) {
  Reading sum;
  sum.counts.fill(0);
  for (const Reading& one : windows) {
    for (Counter counter = 0; counter < kCounterCount; ++counter) {
      std::optional<std::uint64_t>& total = sum.counts[counter];
      const std::optional<std::uint64_t>& count = one.counts[counter];
      total = total && count ? std::optional(*total + *count) : std::nullopt;
    }
    sum.preempted = sum.preempted || one.preempted;
  }
  return sum;
}

SharedRun::SharedRun(const RunRequest& request, Use use, std::vector<Recount> windows,
                     std::uint64_t most_readings)
    : use_(use), readings_left_(most_readings) {
  const bool recounts = std::ranges::all_of(windows, [](const Recount& one) { return bool(one); });
  if (recounts && admit(request)) windows_ = std::move(windows);
}

std::optional<Reading> SharedRun::read(const RunRequest& request, Use use) {
  if (windows_.empty() || use != use_ || readings_left_ == 0 || !admit(request))
    return std::nullopt;
  std::vector<Reading> readings;
  readings.reserve(windows_.size());
  for (const Recount& window : windows_) readings.push_back(window(request.selection));
  return sum_of_windows(readings);
}

// Whether the request may be answered from this run. One that selects no event never is, since it
// is a warm-up or a timing, and its purpose is to run the code.
bool SharedRun::admit(const RunRequest& request) {
  if (request.selection == Selection{} || request.freeze_after || request.call != CallRequest{} ||
      std::ranges::any_of(request.selection, [&](EventId id) { return readers_.contains(id); })) {
    return false;
  }
  std::ranges::copy_if(request.selection, std::inserter(readers_, readers_.end()),
                       [](EventId id) { return bool(id); });
  --readings_left_;
  return true;
}

}  // namespace m1pmu
