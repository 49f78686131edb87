#include "analysis/shared_search.h"

#include "analysis/statistics.h"

namespace m1pmu {
namespace {

// An input must be active somewhere, and known wherever the target is.
std::vector<bool> usable_events(const RuleEvidence& evidence, const std::vector<float>& target,
                                const std::vector<bool>& circular) {
  std::vector<bool> usable;
  for (std::size_t other = 0; other < circular.size(); ++other) {
    const std::span<const RateCell> column = evidence.rates().column(other);
    bool active = false;
    bool known = true;
    for (std::size_t row = 0; row < target.size(); ++row) {
      active = active || column[row].active();
      known = known && (column[row].measured() || std::isnan(target[row]));
    }
    usable.push_back(!circular[other] && active && known);
  }
  return usable;
}

RuleTrial trial_of_kin(const RuleEvidence& evidence, const Kinship& kinship, std::size_t event) {
  std::vector<std::size_t> members = kinship.same_as(event);
  members.push_back(event);
  std::vector<float> target;
  for (std::size_t row = 0; row < evidence.main_rows(); ++row) {
    std::vector<double> rates;
    for (const std::size_t member : members) {
      const RateCell& cell = evidence.rates().column(member)[row];
      if (cell.measured()) rates.push_back(cell.value);
    }
    target.push_back(rates.empty() ? RateCell().value : static_cast<float>(median(rates)));
  }
  const std::vector<bool> usable = usable_events(evidence, target, kinship.leading_to(event));
  return {evidence, std::move(target), usable};
}

}  // namespace

SharedSearch::SharedSearch(const RuleEvidence& evidence, const Kinship& kinship, std::size_t event)
    : trial_(trial_of_kin(evidence, kinship, event)) {}

const ChosenRule& SharedSearch::chosen() {
  if (!chosen_) chosen_ = trial_.choose();
  return *chosen_;
}

const std::vector<float>& SharedSearch::held_out_predictions() {
  if (predictions_.empty()) predictions_ = trial_.held_out_predictions(chosen().kind);
  return predictions_;
}

}  // namespace m1pmu
