#include "experiment/stat/program_counters.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "backend/hardware/perf_plan.h"

namespace m1pmu {

int PerfProgramCounters::open(const CountedGroup& group, const PerfOptions& options) {
  PerfGroup opened(options);
  for (const CountedEvent& event : group) {
    if (const int error = opened.try_add(event.perf)) return error;
  }
  groups_.push_back(std::move(opened));
  return 0;
}

std::vector<std::optional<PerfReading>> PerfProgramCounters::finish() {
  std::vector<std::optional<PerfReading>> readings;
  readings.reserve(groups_.size());
  for (const PerfGroup& group : groups_) readings.push_back(group.read());
  groups_.clear();
  return readings;
}

// A group fails whole if the kernel refuses one of its events, so each is tried alone.
Uncountable drop_uncountable(StatPlan& plan, ProgramCounters& counters,
                             const PerfOptions& options) {
  Uncountable dropped;
  const auto refused = [&](const CountedEvent& event) {
    const int error = counters.open({event}, options);
    counters.finish();
    if (error == 0) return false;
    const Failure failure = perf_error(error == EINVAL ? ENOENT : error, options).failure();
    if (!means_no_such_event(error)) {
      dropped.refusal = failure;
    } else if (event.name && std::ranges::count(dropped.names, plan.names[*event.name]) == 0) {
      dropped.names.push_back(plan.names[*event.name]);
      dropped.reason = failure.message;
    }
    return true;
  };
  for (CountedGroup& pass : plan.passes) std::erase_if(pass, refused);
  std::erase_if(plan.software, refused);
  std::erase_if(plan.passes, [](const CountedGroup& pass) { return pass.empty(); });
  return dropped;
}

void split_passes(StatPlan& plan, ProgramCounters& counters, const PerfOptions& options) {
  const auto try_add = [&](CountedGroup& group, const CountedEvent& event) {
    group.push_back(event);
    const int error = counters.open(group, options);
    counters.finish();
    if (error != 0) group.pop_back();
    return error;
  };
  for (const CountedGroup& pass : std::exchange(plan.passes, {})) {
    const auto own = std::ranges::find(pass, false, &CountedEvent::in_every_pass);
    const auto new_group = [&] { return CountedGroup(pass.begin(), own); };
    std::vector<CountedGroup> parts =
        fill_perf_groups(CountedGroup(own, pass.end()), options, new_group, try_add);
    if (parts.empty()) parts = {pass};
    plan.passes.insert(plan.passes.end(), parts.begin(), parts.end());
  }
}

}  // namespace m1pmu
