#pragma once

#include <optional>
#include <vector>

#include "analysis/kinship.h"
#include "analysis/rule_trial.h"

namespace m1pmu {

// Events that nothing tells apart share one search, on the median of their rates. Each part of it
// runs when it is first asked for.
class SharedSearch {
 public:
  SharedSearch(const RuleEvidence& evidence, const Kinship& kinship, std::size_t event);

  const ChosenRule& chosen();
  const std::vector<float>& held_out_predictions();

 private:
  RuleTrial trial_;
  std::optional<ChosenRule> chosen_;
  std::vector<float> predictions_;
};

}  // namespace m1pmu
