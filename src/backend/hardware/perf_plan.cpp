#include "backend/hardware/perf_plan.h"

#include <algorithm>

#include "chip/events.h"

namespace m1pmu {

std::vector<PerfSlot> plan_perf_events(const PerfPmu& pmu, const Chip& chip,
                                       const Selection& selection) {
  const EventTable table(chip);
  const bool ids_apply = pmu.is_apple() || chip.name == unknown_chip().name;
  std::vector<PerfSlot> slots = {{pmu.cycles, CounterMask::of(kCycleCounter)},
                                 {pmu.instructions, CounterMask::of(kInstructionCounter)}};
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    const EventId id = selection[counter];
    const std::optional<Counter> fixed = table.at(id).fixed_counter;
    if (!id || (!fixed && !ids_apply)) continue;
    const PerfEvent event = fixed ? slots[*fixed].event : pmu.raw(id);
    const auto same = std::find_if(slots.begin(), slots.end(),
                                   [&](const PerfSlot& slot) { return slot.event == event; });
    if (same == slots.end()) {
      slots.push_back({event, CounterMask::of(counter)});
    } else {
      same->counters = same->counters | CounterMask::of(counter);
    }
  }
  return slots;
}

}  // namespace m1pmu
