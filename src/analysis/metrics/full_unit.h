#pragma once

#include <vector>

#include "analysis/metrics/metrics.h"

namespace m1pmu {

// A core whose useful share reaches this is limited by its width.
inline constexpr double kNearWidth = 0.9;

// How busy the pipes of one unit were.
struct PipeLoad {
  ExecutionUnit unit;
  int pipes = 0;
  double used = 0;    // the fraction of their issue slots that were used
  bool full = false;  // they limit the code
  bool shared =
      false;  // these are the pipes that loads and stores share; `unit` is the busier kind
};

// The units that the report has values for. The full ones come first, and then the busiest.
std::vector<PipeLoad> pipe_loads(const MetricReport& report, const CoreSlots& slots);

}  // namespace m1pmu
