#pragma once

#include <span>
#include <vector>

#include "analysis/rules/dataset.h"

namespace m1pmu {

// For each training row, what search_rule() predicts when it may not see the fold that holds that
// row's mnemonic. NaN where the fold's rule needs something that the row lacks.
std::vector<float> held_out_predictions(const RuleDataset& data, std::span<const float> target,
                                        const std::vector<bool>& usable_events);

}  // namespace m1pmu
