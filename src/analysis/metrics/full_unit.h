#pragma once

#include <vector>

#include "analysis/metrics/metrics.h"

namespace m1pmu {

// A core that retires this share of its slots is limited by its width.
inline constexpr double kNearWidth = 0.9;

// How busy some pipes were.
struct PipeLoad {
  ExecutionUnit unit;
  int pipes = 0;
  double used = 0;    // of their slots
  bool full = false;  // they limit the code
  bool shared =
      false;  // they are all that loads and stores have, and `unit` is the busier of those
};

// The units that the report has values for. The full ones come first, and then the busiest.
std::vector<PipeLoad> pipe_loads(const MetricReport& report, const CoreSlots& slots);

}  // namespace m1pmu
