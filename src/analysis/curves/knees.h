#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/curves/curve.h"

namespace m1pmu {

// Where a curve leaves a level, or a steady slope.
struct Knee {
  std::int64_t at = 0;     // the last N before the change begins
  Interval interval;       // the values of N between which it begins
  double before = 0;       // the rate at the knee
  double after = 0;        // and at `until`
  std::int64_t until = 0;  // the next knee, or else the end of the curve
};

struct KneeOptions {
  double expect = 1;  // the rate that is "once a repetition"; far smaller changes are ignored
  // Whether a change needs two points. One may be a spike, but shows where to measure next.
  bool confirmed = true;
};

// The least move from `level` that can make a knee, however quiet the curve.
double least_change(double level, double expect);

// The knees of a curve whose points are sorted by N, lowest first. A flat, straight or merely noisy
// curve has none. docs/scan.md gives the method.
std::vector<Knee> find_knees(std::span<const CurvePoint> curve, const KneeOptions& options = {});

}  // namespace m1pmu
