#pragma once

#include <vector>

#include "import/readings/perf_line.h"

namespace m1pmu {

// One line for each event and scope, from the lines of a run with -I, whose events `gathered`
// knows. An interval that lacks a line is left out whole, and its first line goes to `incomplete`.
std::vector<PerfLine> sum_intervals(const std::vector<PerfLine>& lines,
                                    const GatheredCounts& gathered, std::vector<int>& incomplete);

}  // namespace m1pmu
