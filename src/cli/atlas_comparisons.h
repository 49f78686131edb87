#pragma once

#include <span>
#include <vector>

#include "render/atlas/atlas.h"

namespace m1pmu {

// Compares every two of the parts and models, or none if there are over limits::kComparedSides. The
// result may not outlive them.
AtlasComparisons compare_atlas_sides(std::span<const AtlasPart> parts,
                                     std::span<const CoreModel> models);

}  // namespace m1pmu
