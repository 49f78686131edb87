#pragma once

#include "analysis/instructions/fusion.h"
#include "analysis/model/ballot.h"
#include "analysis/model/sizes.h"
#include "model/core_model.h"

namespace m1pmu {

// Writes a fitted core over a model that has taken over its base. A figure becomes the model's own
// if it has changed, or if the readings rule out the values beside it.
void state_figures(const Ballot& fitted, const std::vector<FittedSize>& sizes,
                   const FusionTable& fusion, const Source& source, CoreModel& model);

}  // namespace m1pmu
