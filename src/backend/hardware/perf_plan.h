#pragma once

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

// The events of a selection, in an order that the kernel's first-fit allocation can place: going up
// the planned counters, each event gets its own counter or a lower one.
//
// A virtual machine shows Apple's MIDR and an Arm PMU, to which Apple's ids mean something else.
// Only cycles and instructions are counted there.
std::vector<PerfSlot> plan_perf_events(const PerfPmu& pmu, const Chip& chip,
                                       const Selection& selection);

}  // namespace m1pmu
