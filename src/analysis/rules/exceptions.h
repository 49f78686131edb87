#pragma once

#include <cstddef>
#include <vector>

#include "analysis/rules/dataset.h"
#include "analysis/rules/explain.h"

namespace m1pmu {

// Sorts the training rows that a rule gets wrong into classes of instruction, the largest first.
// Each row is in one exception. Those that fit no class come last, as "other code".
std::vector<RuleException> classify_exceptions(const RuleDataset& data,
                                               const std::vector<std::size_t>& wrong_rows);

}  // namespace m1pmu
