#pragma once

#include "analysis/instructions/fusion.h"
#include "analysis/instructions/instruction_table.h"
#include "render/format/json.h"

namespace m1pmu {

// Adds what assets/instructions.js reads to a part of the atlas.
void add_atlas_instructions(Json& part, const InstructionTable& table);
// The same for assets/fusion.js.
void add_atlas_fusion(Json& part, const FusionTable& table);

}  // namespace m1pmu
