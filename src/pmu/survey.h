#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "chip/chip.h"
#include "chip/counters.h"
#include "pmu/lease.h"
#include "pmu/registers.h"

namespace m1pmu {

// Runs a loop of kSpinInstructions a turn on the PMU's core.
using Spin = std::function<void(std::uint64_t turns)>;

// These find out by trial, and leave the counters stopped. None relies on the meaning of an id.

int measure_counter_bits(Registers& registers);
// 8 or 16. Nothing if no id up to 0xff makes PMC3 or PMC4 count.
std::optional<int> measure_selector_bits(Registers& registers, const Spin& spin);
// The counters that some event moves. On M4, PMC8 and PMC9 have been seen to stay at zero.
CounterMask find_working_counters(Registers& registers, const Spin& spin, const Chip& chip);

struct PmuSurvey {
  Chip chip;  // with measured widths, if it is the unknown one
  CounterMask working;

  // Those that were tried, and that no event moved.
  CounterMask dead() const;
};

// Throws Access if the PMU is of no use: a fixed counter is dead, or the selectors are not as wide
// as the chip's table says.
PmuSurvey survey_pmu(Registers& registers, const Spin& spin, const Chip& chip);
// The same on the real PMU. It also throws if the lease is lost meanwhile.
PmuSurvey survey_pmu(Lease& lease, const Chip& chip);

}  // namespace m1pmu
