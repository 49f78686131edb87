#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/rate.h"

namespace m1pmu {

struct CurvePoint {
  std::int64_t at = 0;
  Rate rate;
};

// Where a curve leaves a level, or a steady slope.
struct Knee {
  std::int64_t at = 0;  // the last N before the change begins
  Interval interval;    // the values of N between which it begins
  double before = 0;    // the rate at the knee
  double after = 0;     // and where the change is over
};

// The knees of a curve whose points are sorted by N, lowest first. A flat, straight or merely noisy
// curve has none. docs/scan.md gives the method.
std::vector<Knee> find_knees(std::span<const CurvePoint> curve);

}  // namespace m1pmu
