#pragma once

#include "analysis/rule_draft.h"

namespace m1pmu {

// The cheapest rule found that holds a rate and is more than a copy of one; empty if there is none.
// `start` is a rule that a rate might complete.
RuleDraft best_relation(const Worksheet& sheet, const Rule& start);

}  // namespace m1pmu
