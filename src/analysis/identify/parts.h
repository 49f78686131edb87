#pragma once

#include <span>
#include <vector>

#include "analysis/identify/identify.h"

namespace m1pmu {

// Recordings of one core of one chip, which are read as one. They are not copied.
using CoreParts = std::vector<const Recording*>;

// Those of `parts` whose ids mean what they do in `like`. Simulated counts never join real ones.
CoreParts parts_like(std::span<const Recording> parts, const Source& like);

Identification identify(const CoreParts& parts);

}  // namespace m1pmu
