#pragma once

#include <array>
#include <vector>

#include "analysis/profile/flow.h"
#include "analysis/profile/paths.h"

namespace m1pmu {

// The samples are fitted several times, each time with another prejudice. Only what the fits agree
// on follows from the samples.
inline constexpr std::size_t kSkidFits = 6;
using FittedParts = std::array<float, kSkidFits>;

// For each path, the part of its arrival's samples that came that way.
std::vector<FittedParts> deconvolve(const SkidPaths& paths, const ControlFlow& flow);

}  // namespace m1pmu
