#pragma once

#include "render/atlas/atlas.h"
#include "render/format/json.h"

namespace m1pmu {

// Adds a part's events, and the recordings that their names are drawn from, to its JSON.
void add_atlas_events(Json& json, const AtlasPart& part);

}  // namespace m1pmu
