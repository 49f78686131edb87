#pragma once

#include "analysis/instructions/fusion.h"
#include "analysis/model/ballot.h"
#include "analysis/model/sizes.h"
#include "model/core_model.h"

namespace m1pmu {

// Writes the fitted figures into `model`, which starts as a copy of its base. A figure is marked as
// measured if the readings rule out the neighbouring values, and as guessed if it changed without
// that. Any other stays taken over from the base.
void state_figures(const Ballot& fitted, const std::vector<FittedSize>& sizes,
                   const FusionTable& fusion, const Source& source, CoreModel& model);

}  // namespace m1pmu
