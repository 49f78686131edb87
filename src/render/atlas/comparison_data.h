#pragma once

#include <span>

#include "render/atlas/atlas.h"
#include "render/format/json.h"

namespace m1pmu {

// What assets/compare_topics.js reads.
Json atlas_comparisons(std::span<const AtlasPart> parts, const AtlasComparisons& comparisons);

// "MODEL of firestorm (mine.model): not readings of a chip"
std::string model_summary(const CoreModel& model);

}  // namespace m1pmu
