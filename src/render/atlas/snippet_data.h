#pragma once

#include "render/atlas/atlas.h"
#include "render/format/json.h"

namespace m1pmu {

// Adds a part's snippets and its data sheet to its JSON.
void add_atlas_snippets(Json& json, const AtlasPart& part);

}  // namespace m1pmu
