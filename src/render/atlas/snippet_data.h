#pragma once

#include "render/atlas/atlas.h"
#include "render/format/json.h"

namespace m1pmu {

// Adds a part's snippets, its data sheet and the places of its cited measurements to its JSON.
void add_atlas_snippets(Json& json, const AtlasPart& part);

}  // namespace m1pmu
