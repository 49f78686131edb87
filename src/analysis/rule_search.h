#pragma once

#include "analysis/rule.h"

namespace m1pmu {

struct RuleProblem {
  std::span<const RuleInput> inputs;
  std::vector<bool> usable;            // by input
  std::vector<float> target;           // by row; NaN where the search may not look
  std::span<const std::size_t> group;  // by row
  // By row, or empty. Rows with one number have the same value in every usable input.
  std::span<const std::size_t> likeness;
  Rule start;  // of usable inputs: a rule that a rate might complete
};

struct RuleFit {
  Rule rule;
  // The share of the rows, active or predicted, that it gets right.
  double fit = 0;
  // The same without the rows that are right only through a term that serves a single group: a
  // guess at how the rule would do on groups that it has not seen.
  double trust = 0;
  Rule general;  // the terms that serve more than one group
};

// Finds a short sum of inputs that equals the target on most rows. If any rates are usable, the
// rule holds one or is empty.
RuleFit search_rule(const RuleProblem& problem);

}  // namespace m1pmu
