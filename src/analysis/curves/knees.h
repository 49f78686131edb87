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
  double after = 0;        // the rate at `until`
  std::int64_t until = 0;  // the next knee, or else the end of the curve
};

struct KneeOptions {
  double expect = 1;  // the rate that is "once a repetition"; far smaller changes are ignored
  // Whether a change must last for two points. A change at one point may be a spike, but it shows
  // where to measure next.
  bool confirmed = true;
};

// The smallest change from `level` that can make a knee, even on a curve with no noise.
double least_change(double level, double expect);

// The knees of a curve whose points are sorted by N, lowest first. A flat, straight or merely noisy
// curve has none.
// 1. clean_curve() removes spikes and estimates each point's noise.
// 2. A "change" is a rise or fall that is large against the noise, the curve's level and the
//    expected rate, and that lasts for two points.
// 3. A change is a knee if the curve is at least three times as steep in it as before it.
// 4. The knee lies at the corner between the two slopes, or at foot_of_ramp() if the points after
//    it are straight.
//
// A knee needs two points on each side, and a small one soon after a much larger one is missed.
std::vector<Knee> find_knees(std::span<const CurvePoint> curve, const KneeOptions& options = {});

}  // namespace m1pmu
