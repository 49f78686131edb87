// What the tests of fusion say of a model: its `fuses`, and the instructions that need no pipe.
#pragma once

#include <string>
#include <vector>

#include "analysis/instructions/fusion.h"
#include "model/core_model.h"
#include "model/costs.h"

namespace m1pmu {

// Changes as little as gives the table's verdicts. It comes before the timings are fitted, since
// their tests hold pairs too.
void fit_fusion(const FusionTable& table, CostTable& costs);

// Writes those figures into the model, each with its origin. `guessed` is for a figure that
// changed, and of which the verdicts show only a part.
void state_fusion(const FusionTable& table, const CostTable& costs, const Origin& measured,
                  const Origin& guessed, CoreModel& model);

// The pairs and instructions whose verdicts these costs do not give.
std::vector<std::string> unexplained_fusion(const FusionTable& table, const CostTable& costs);

}  // namespace m1pmu
