#pragma once

#include "render/atlas/atlas.h"
#include "render/format/json.h"

namespace m1pmu {

// Adds what assets/instructions.js reads to a part of the atlas.
void add_atlas_instructions(Json& json, const AtlasPart& part);
// The same for assets/fusion.js.
void add_atlas_fusion(Json& part, const FusionTable& table);

}  // namespace m1pmu
