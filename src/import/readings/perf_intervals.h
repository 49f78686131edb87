#pragma once

#include <vector>

#include "import/readings/perf_line.h"

namespace m1pmu {

// Sums the intervals of a run with `perf stat -I` into one line for each event and scope. Events
// that `gathered` does not know are dropped. An interval that lacks a line is left out whole, and
// the number of its first line is added to `incomplete`.
std::vector<PerfLine> sum_intervals(const std::vector<PerfLine>& lines,
                                    const GatheredCounts& gathered, std::vector<int>& incomplete);

}  // namespace m1pmu
