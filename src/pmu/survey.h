#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "chip/chip.h"
#include "chip/counters.h"
#include "pmu/lease.h"
#include "pmu/registers.h"

namespace m1pmu {

// Runs a loop of kSpinInstructions instructions per turn on the PMU's core.
using Spin = std::function<void(std::uint64_t turns)>;

// The next three functions find their answers by trying the registers, and leave the counters
// stopped. None relies on what an event id means.

int measure_counter_bits(Registers& registers);
// 8 or 16. Nothing if no id up to 0xff makes PMC3 or PMC4 count.
std::optional<int> measure_selector_bits(Registers& registers, const Spin& spin);
// The counters that some event moves. On M4, PMC8 and PMC9 have been seen to stay at zero.
CounterMask find_working_counters(Registers& registers, const Spin& spin, const Chip& chip);

struct PmuSurvey {
  Chip chip;  // with the measured widths, if the chip is unknown
  CounterMask working;

  // The counters that were tried, and that no event moved.
  CounterMask dead() const;
};

// Finds the working counters and checks the widths. The native backend and the library do this
// before they count, so that an event on a dead counter is reported as not counted, and never as 0.
// Throws Access if the PMU is of no use: a fixed counter is dead, or the selectors are not as wide
// as the chip's table says.
PmuSurvey survey_pmu(Registers& registers, const Spin& spin, const Chip& chip);
// The same on the real PMU. It also throws if the lease is lost meanwhile.
PmuSurvey survey_pmu(Lease& lease, const Chip& chip);

}  // namespace m1pmu
