#include "analysis/rates/affinity.h"

#include <algorithm>
#include <cmath>

#include "analysis/rates/statistics.h"
#include "analysis/rates/thresholds.h"

namespace m1pmu {
namespace {

CounterMask counters_near(const std::vector<CounterCount>& counts, double level, double floor) {
  CounterMask near;
  for (const CounterCount& one : counts) {
    if (std::abs(one.count - level) <= std::max(floor, kRoughTolerance * level)) {
      near = near | CounterMask::of(one.counter);
    }
  }
  return near;
}

}  // namespace

Affinity affinity_of(std::span<const Series* const> series, double floor) {
  Affinity affinity;
  for (const Series* one : series) {
    if (!one->counter || one->samples.empty()) continue;
    affinity.runs = std::min(affinity.runs == 0 ? SIZE_MAX : affinity.runs, one->samples.size());
  }
  for (const Series* one : series) {
    if (!one->counter || one->samples.empty()) continue;
    const double count = median({one->samples.begin(), one->samples.begin() + affinity.runs});
    if (count == 0 || count < floor) continue;
    affinity.counts.push_back({*one->counter, count});
    affinity.counting = affinity.counting | CounterMask::of(*one->counter);
  }
  // Of two equally large groups, the one with the higher counters wins. Where real chips count an
  // event outside its mask, they do so on the low counters.
  std::sort(affinity.counts.begin(), affinity.counts.end(),
            [](const CounterCount& a, const CounterCount& b) { return a.counter < b.counter; });
  for (const CounterCount& one : affinity.counts) {
    const CounterMask near = counters_near(affinity.counts, one.count, floor);
    if (near.size() >= affinity.agreeing.size()) affinity.agreeing = near;
  }
  return affinity;
}

}  // namespace m1pmu
