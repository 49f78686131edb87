#pragma once

#include <string_view>
#include <vector>

#include "import/readings/perf_line.h"

namespace m1pmu {

struct PerfRuns {
  std::vector<PerfRun> runs;
  std::vector<int> skipped;  // the lines among the counts that are not perf's
};

// Finds the counts in what perf and the program printed, and tells one run from the next.
PerfRuns find_perf_runs(std::string_view text);

}  // namespace m1pmu
