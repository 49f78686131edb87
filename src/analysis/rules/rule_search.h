#pragma once

#include <span>
#include <vector>

#include "analysis/rules/dataset.h"
#include "analysis/rules/rule.h"

namespace m1pmu {

// The rule that best predicts `target`, which has a rate for each training row, or NaN where the
// search may not look. `usable_events` says which of rates().events() it may use. The rule is empty
// if no term helps.
Rule search_rule(const RuleDataset& data, std::span<const float> target,
                 const std::vector<bool>& usable_events);

}  // namespace m1pmu
