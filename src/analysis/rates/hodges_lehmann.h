#pragma once

#include <optional>
#include <vector>

#include "analysis/rates/statistics.h"

namespace m1pmu {

// How far one sample lies from another.
struct HodgesLehmann {
  double value = 0;                  // the median of all the differences between them
  std::optional<Interval> interval;  // nothing if the samples are too small for one

  bool significant() const { return interval && (interval->low > 0 || interval->high < 0); }
};

// The Hodges-Lehmann estimate, with the interval that inverts the Mann-Whitney test. Whatever the
// distribution, it misses the true shift with a chance of at most `risk`. Neither may be empty.
HodgesLehmann hodges_lehmann(std::vector<double> baseline, std::vector<double> other, double risk);

}  // namespace m1pmu
