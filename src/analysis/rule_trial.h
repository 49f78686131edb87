#pragma once

#include <cstddef>
#include <vector>

#include "analysis/explain.h"
#include "analysis/rule_evidence.h"
#include "analysis/rule_search.h"

namespace m1pmu {

struct ChosenRule {
  RuleKind kind = RuleKind::None;
  RuleFit found;
  Rule of_features;  // the best rule without events, which need not be the chosen one
};

// The search for one event's rule, and its cross-validation.
class RuleTrial {
 public:
  // `target` has a rate, or NaN, for each main row. `usable` says which events may be in a
  // relation.
  RuleTrial(const RuleEvidence& evidence, std::vector<float> target,
            const std::vector<bool>& usable);

  // From all the main rows.
  ChosenRule choose() const { return choose(target_); }

  // For each main row, what the whole search predicts when it is run without the fold of that row's
  // mnemonic. NaN where the row does not count.
  std::vector<float> held_out_predictions(RuleKind kind) const;

 private:
  double accuracy_of(const std::vector<float>& predictions) const;
  ChosenRule choose(const std::vector<float>& target) const;
  std::vector<std::size_t> folds_by_mnemonic() const;

  const RuleEvidence* evidence_;
  std::vector<float> target_;
  std::vector<bool> features_;       // by input
  std::vector<bool> for_relations_;  // by input: events, and plain classes of instructions
};

}  // namespace m1pmu
