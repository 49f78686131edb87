#pragma once

#include <span>
#include <vector>

#include "analysis/rules/dataset.h"

namespace m1pmu {

// Cross-validation by mnemonic. For each training row, returns the prediction of the rule that
// search_rule() finds without that row's fold. A pattern that only one mnemonic shows therefore
// earns no credit. It is NaN where that rule needs something that the row lacks.
std::vector<float> held_out_predictions(const RuleDataset& data, std::span<const float> target,
                                        const std::vector<bool>& usable_events);

}  // namespace m1pmu
