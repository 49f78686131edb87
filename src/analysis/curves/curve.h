#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/rates/rate.h"

namespace m1pmu {

struct CurvePoint {
  std::int64_t at = 0;
  Rate rate;
};

struct CleanPoint {
  std::int64_t at = 0;
  double value = 0;
  double noise = 0;  // about one standard deviation
};

// Drops spikes of one or two points and smooths the rest with a running median of three. Each
// point's noise is estimated from its own runs and from the scatter between neighbouring points,
// whichever is larger.
std::vector<CleanPoint> clean_curve(std::span<const CurvePoint> curve);

// Extends a ramp backwards to where it meets the line that the curve followed up to the point
// `last_level`. Returns the last N on that old line, which may lie between two measured points. The
// next three points must be straight against N, or against 1/N as a miss rate of 1 - capacity/N is.
std::optional<std::int64_t> foot_of_ramp(std::span<const CleanPoint> curve, std::size_t last_level);

}  // namespace m1pmu
