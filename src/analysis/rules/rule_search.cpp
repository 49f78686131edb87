#include "analysis/rules/rule_search.h"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "analysis/rules/explain.h"

namespace m1pmu {
namespace {

// The search starts from each of this many best single terms. The very best may only resemble the
// whole sum, and then no further term can make it exact.
constexpr std::size_t kFirstTerms = 8;
// How many wrong rows propose the next term, and how many proposals are then tried on all rows.
constexpr std::size_t kProposingRows = 96;
constexpr std::size_t kProposalsTried = 100;

// Larger factors would let a rule simply memorise instructions' latencies. An event is never
// multiplied, since a sum is explained by its parts. It may be divided, as uops are by the width of
// a pipeline stage.
constexpr std::array kFeatureCoefficients = {1.F, -1.F, 2.F, -2.F, 3.F, 4.F, 5.F, 6.F, 7.F, 8.F};
constexpr std::array kEventCoefficients = {1.F,     -1.F,    1.F / 2, 1.F / 3, 1.F / 4,
                                           1.F / 5, 1.F / 6, 1.F / 8, 1.F / 9, 1.F / 10};
static_assert(kEventCoefficients.size() == kFeatureCoefficients.size());

// The loss of one row. A large error costs more than a small one, so a term that explains part of a
// rate is progress. The loss is capped, so that a few wild counts do not bend a rule as they would
// with least squares. Predicting too much costs more than too little, because a further term can
// add what is missing.
float loss_of(float measured, float predicted) {
  if (judge_prediction(measured, predicted) != Prediction::Wrong) return 0;
  const float width = std::abs(measured - predicted) / std::max(measured, 1.0F);
  return 0.5F * (1 + std::min(width, 2.0F) + (predicted > measured ? 1.0F : 0.0F));
}

// The index of the coefficient that comes nearest to `ratio`.
std::size_t nearest_coefficient(std::span<const float> coefficients, float ratio) {
  const auto distance = [&](float coefficient) { return std::abs(coefficient - ratio); };
  return std::ranges::min_element(coefficients, {}, distance) - coefficients.begin();
}

bool is_divided(RuleTerm term) { return std::abs(term.coefficient) < 1; }

// A divided event is small, and small terms can be made to fit anything. So a rule may have only
// one, and only together with an undivided term.
bool may_extend(const Rule& rule, RuleTerm term) {
  if (std::ranges::count(rule, term.input, &RuleTerm::input) > 0) return false;
  return !is_divided(term) || (!rule.empty() && std::ranges::none_of(rule, is_divided));
}

// Forward selection from several first terms, and then one pass that replaces terms. It seeks the
// rule with the least cost: its number of wrong rows, plus a price for each term.
class StepwiseSearch {
 public:
  StepwiseSearch(const RuleDataset& data, std::span<const float> target, std::vector<bool> usable)
      : data_(data), target_(target), usable_(std::move(usable)) {
    // To be worth its price, a term must correct more than one row, and more than 1% of the rows in
    // which the event is active.
    constexpr float kLeastPrice = 1.1F;
    constexpr float kPricePerRow = 0.01F;
    const auto active = std::ranges::count_if(target, [](float one) { return one >= kActiveRate; });
    term_price_ = std::max(kLeastPrice, kPricePerRow * static_cast<float>(active));
  }

  Rule run() {
    for (const ScoredTerm& first : best_terms({}, kFirstTerms)) grow({first.term});
    for (const RuleTerm term : Rule(best_)) {
      Rule others = best_;
      if (std::erase(others, term) == 1 && !std::ranges::all_of(others, is_divided)) grow(others);
    }
    std::ranges::sort(best_, {}, &RuleTerm::input);
    return best_;
  }

 private:
  struct ScoredTerm {
    RuleTerm term{};
    float gain = 0;  // the loss that it removes
  };

  float price_of(RuleTerm term) const {
    constexpr float kOfCoefficient = 0.1F;
    return term_price_ * (1 + data_.inputs()[term.input].complexity +
                          (term.coefficient == 1 ? 0 : kOfCoefficient));
  }

  // Adds the best next term again and again, and remembers the cheapest rule on the way.
  void grow(Rule rule) {
    for (;;) {
      float price = 0;
      for (const RuleTerm term : rule) price += price_of(term);
      const auto wrong =
          static_cast<float>(score_predictions(target_, data_.predict(rule)).wrong());
      if (wrong + price < best_cost_) {
        best_ = rule;
        best_cost_ = wrong + price;
      }
      if (rule.size() == kMostRuleTerms || price + term_price_ >= best_cost_) return;
      const std::vector<ScoredTerm> next = best_terms(rule, 1);
      if (next.empty()) return;
      rule.push_back(next.front().term);
    }
  }

  // The `count` terms whose addition to `rule` removes the most loss for their price.
  std::vector<ScoredTerm> best_terms(const Rule& rule, std::size_t count) const {
    const std::vector<float> predicted = data_.predict(rule);
    std::vector<float> losses(target_.size());
    std::ranges::transform(target_, predicted, losses.begin(), loss_of);

    std::vector<ScoredTerm> best;
    for (const auto& [term, estimate] : proposals(rule, predicted, losses)) {
      // The estimate comes from a sample of rows, and is unlikely to be under half of the true
      // gain.
      if (best.size() == count && 2 * estimate < best.back().gain) break;
      float gain = 0;
      for (const auto [row, value] : data_.inputs()[term.input].by_row) {
        gain += losses[row] - loss_of(target_[row], predicted[row] + term.coefficient * value);
      }
      if (gain <= 0) continue;
      gain -= price_of(term);
      best.insert(std::ranges::upper_bound(best, gain, std::greater(), &ScoredTerm::gain),
                  {term, gain});
      if (best.size() > count) best.pop_back();
    }
    return best;
  }

  // Trying every term on every row would be slow. So each of a sample of the wrong rows proposes,
  // for every input, the coefficient that best corrects it. The estimated gains ignore the harm
  // that a term does to other rows.
  std::vector<ScoredTerm> proposals(const Rule& rule, const std::vector<float>& predicted,
                                    const std::vector<float>& losses) const {
    std::vector<std::size_t> wrong;
    for (std::size_t row = 0; row < losses.size(); ++row) {
      if (losses[row] > 0) wrong.push_back(row);
    }
    const std::size_t stride = 1 + wrong.size() / kProposingRows;
    std::vector<ScoredTerm> terms(usable_.size() * kFeatureCoefficients.size());
    for (std::size_t at = 0; at < wrong.size(); at += stride) {
      const std::size_t row = wrong[at];
      const float gap = target_[row] - predicted[row];
      for (const auto [input, value] : data_.inputs_of(row)) {
        if (!usable_[input]) continue;
        const auto& coefficients =
            data_.is_event(input) ? kEventCoefficients : kFeatureCoefficients;
        const std::size_t choice = nearest_coefficient(coefficients, gap / value);
        const float loss = loss_of(target_[row], predicted[row] + coefficients[choice] * value);
        ScoredTerm& scored = terms[input * coefficients.size() + choice];
        scored.term = {input, coefficients[choice]};
        scored.gain += static_cast<float>(stride) * std::max(0.0F, losses[row] - loss);
      }
    }
    std::erase_if(terms,
                  [&](const auto& one) { return one.gain == 0 || !may_extend(rule, one.term); });
    std::ranges::stable_sort(terms, std::greater(), &ScoredTerm::gain);
    terms.resize(std::min(terms.size(), kProposalsTried));
    return terms;
  }

  const RuleDataset& data_;
  std::span<const float> target_;
  std::vector<bool> usable_;  // by input
  float term_price_ = 0;      // in wrong rows
  Rule best_;
  float best_cost_ = std::numeric_limits<float>::infinity();
};

}  // namespace

Rule search_rule(const RuleDataset& data, std::span<const float> target,
                 const std::vector<bool>& usable_events) {
  std::vector<float> where_code_is_known(target.begin(), target.end());
  for (std::size_t row = 0; row < target.size(); ++row) {
    if (!data.has_features(row)) where_code_is_known[row] = kUnknownRate;
  }
  std::vector<bool> usable(usable_events.size(), false);
  usable.resize(data.inputs().size(), true);
  Rule of_features = StepwiseSearch(data, where_code_is_known, usable).run();
  const RuleScore features = score_predictions(where_code_is_known, data.predict(of_features));
  if (features.accuracy() >= kNearlyExact) return of_features;

  // A rule made of features says more than one made of other events. So a relation is preferred
  // only if it is wrong at most half as often.
  std::copy(usable_events.begin(), usable_events.end(), usable.begin());
  Rule relation = StepwiseSearch(data, target, usable).run();
  const double accuracy = score_predictions(target, data.predict(relation)).accuracy();
  return 2 * (1 - accuracy) <= 1 - features.accuracy() ? relation : of_features;
}

}  // namespace m1pmu
