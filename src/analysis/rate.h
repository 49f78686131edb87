#pragma once

#include <optional>

#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

struct Interval {
  double low = 0;
  double high = 0;
};

// Events per repetition.
struct Rate {
  double value = 0;
  Interval interval;
};

// The median count of one event per repetition, with the harness's share taken off where it was
// measured. Nothing if the event was not counted.
std::optional<Rate> rate_of(const Event& event, const Measurement& measurement,
                            const Counts& harness);

}  // namespace m1pmu
