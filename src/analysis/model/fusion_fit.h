// What the tests of fusion say of a model: its `fuses`, and the instructions that need no pipe.
#pragma once

#include <string>
#include <vector>

#include "analysis/instructions/fusion.h"
#include "model/core_model.h"
#include "model/costs.h"

namespace m1pmu {

// Makes the smallest change to `costs` that reproduces the table's verdicts. Call it before fitting
// the timings, because their tests can contain pairs that fuse.
void fit_fusion(const FusionTable& table, CostTable& costs);

// Writes the figures of fusion and elimination into the model, each with its origin. A figure gets
// `guessed` if it changed but the verdicts confirm only part of it.
void state_fusion(const FusionTable& table, const CostTable& costs, const Origin& measured,
                  const Origin& guessed, CoreModel& model);

// The names of the pairs and instructions whose verdicts these costs do not reproduce.
std::vector<std::string> unexplained_fusion(const FusionTable& table, const CostTable& costs);

}  // namespace m1pmu
