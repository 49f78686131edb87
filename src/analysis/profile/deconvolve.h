#pragma once

#include <array>
#include <vector>

#include "analysis/profile/flow.h"
#include "analysis/profile/paths.h"

namespace m1pmu {

// The samples are fitted this many times, each with a different bias towards some of the possible
// causes. Only what all the fits agree on follows from the samples themselves.
inline constexpr std::size_t kSkidFits = 6;
using FittedParts = std::array<float, kSkidFits>;

// For each path, and in each fit, the fraction of its arrival's samples that came along that path.
std::vector<FittedParts> deconvolve(const SkidPaths& paths, const ControlFlow& flow);

}  // namespace m1pmu
