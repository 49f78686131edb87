#pragma once

#include <vector>

#include "render/atlas/atlas.h"

namespace m1pmu {

// The measurements of a part that the page names as evidence, in the recording's order. The page
// must have a place for each, so that its name can be a link.
std::vector<Located> cited_measurements(const AtlasPart& part);

}  // namespace m1pmu
