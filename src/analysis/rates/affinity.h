#pragma once

#include <span>
#include <vector>

#include "recording/recording.h"

namespace m1pmu {

struct CounterCount {
  Counter counter;
  double count;  // the median, over the runs that read every counter
};

// How one event's counts differ from counter to counter.
struct Affinity {
  std::vector<CounterCount> counts;  // of the counters on which it counts
  CounterMask counting;
  CounterMask agreeing;  // the largest group of `counting` that read about the same
  std::size_t runs = 0;  // how many runs read every counter

  bool disagrees() const { return agreeing != counting; }
};

// `series` are those of one event, whose first samples come from the same runs. A counter counts
// if it reads `floor` or more.
Affinity affinity_of(std::span<const Series* const> series, double floor);

}  // namespace m1pmu
