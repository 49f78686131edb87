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

// The curve without its spikes, and with the noise of each point: the larger of what its samples
// show and what the scatter between neighbours shows.
std::vector<CleanPoint> clean_curve(std::span<const CurvePoint> curve);

// Where a ramp meets the line that the curve followed up to `last_level`. The three points after
// that one must be straight against N, or against 1/N as a miss rate of 1 - capacity/N is; the
// answer is then the last N on the old line, which need not have been measured.
std::optional<std::int64_t> foot_of_ramp(std::span<const CleanPoint> curve, std::size_t last_level);

}  // namespace m1pmu
