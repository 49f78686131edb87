#pragma once

#include <utility>
#include <vector>

#include "chip/chip.h"
#include "chip/counters.h"
#include "host/perf_event.h"

namespace m1pmu {

// A perf event, and the counters of a Reading that it stands for.
struct PerfSlot {
  PerfEvent event;
  CounterMask counters;
};

// The events of a selection, in an order in which the kernel's first-fit allocation can place them.
// They are opened in the order of their planned counters, so each gets that counter or a lower one.
// If the driver would pick a counter on which the event does not count, extra cycle events go first
// to occupy it. Those stand for no counter of the Reading.
//
// A virtual machine shows Apple's MIDR but has an Arm PMU, on which Apple's ids mean other events.
// Only cycles and instructions are counted there.
std::vector<PerfSlot> plan_perf_events(const PerfPmu& pmu, const Chip& chip,
                                       const Selection& selection);

// Puts events, in their order, into groups that the kernel accepts. That gives one group, unless
// the PMU has fewer counters than Apple's, or the kernel's counter masks differ from the planner's.
// An event that the kernel does not know at all is left out.
//
// `new_group()` makes a group, and `try_add(group, event)` returns 0 or the errno of the refusal.
// Throws perf_error().
template <typename Events, typename NewGroup, typename TryAdd>
auto fill_perf_groups(const Events& events, const PerfOptions& options, NewGroup new_group,
                      TryAdd try_add) {
  std::vector<decltype(new_group())> groups;
  for (const auto& event : events) {
    if (!groups.empty() && try_add(groups.back(), event) == 0) continue;
    auto group = new_group();
    const int error = try_add(group, event);
    if (error == 0) {
      groups.push_back(std::move(group));
    } else if (groups.empty() || !means_no_such_event(error)) {
      throw perf_error(error, options);
    }
  }
  return groups;
}

}  // namespace m1pmu
