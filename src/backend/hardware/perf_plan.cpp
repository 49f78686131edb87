#include "backend/hardware/perf_plan.h"

#include <algorithm>

#include "chip/planner.h"
#include "chip/published.h"

namespace m1pmu {
namespace {

// Whether the driver, having placed `opened`, would put the event on a counter below those that its
// published mask allows, where it would read zero.
bool lands_too_low(std::vector<Event> opened, const Event& in_driver, const Event& published) {
  opened.push_back(in_driver);
  const std::optional<Counter> counter = first_fit(opened).back();
  return counter && *counter < published.counters.list().front();
}

}  // namespace

std::vector<PerfSlot> plan_perf_events(const PerfPmu& pmu, const Chip& chip,
                                       const Selection& selection) {
  const EventTable table(chip);
  const bool ids_apply = pmu.is_apple() || chip.name == unknown_chip().name;
  std::vector<PerfSlot> slots = {{pmu.cycles, CounterMask::of(kCycleCounter)},
                                 {pmu.instructions, CounterMask::of(kInstructionCounter)}};
  const EventTable driver = perf_driver_events(chip);
  std::vector<Event> opened = {driver.cycles(), driver.instructions()};
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    const EventId id = selection[counter];
    const std::optional<Counter> fixed = table.at(id).fixed_counter;
    if (!id || (!fixed && !ids_apply)) continue;
    const PerfEvent event = fixed ? slots[*fixed].event : pmu.raw(id);
    const auto same = std::find_if(slots.begin(), slots.end(),
                                   [&](const PerfSlot& slot) { return slot.event == event; });
    if (same != slots.end()) {
      same->counters = same->counters | CounterMask::of(counter);
      continue;
    }
    while (lands_too_low(opened, driver.at(id), table.at(id))) {
      slots.push_back({pmu.cycles, {}});
      opened.push_back(driver.cycles());
    }
    slots.push_back({event, CounterMask::of(counter)});
    opened.push_back(driver.at(id));
  }
  return slots;
}

}  // namespace m1pmu
