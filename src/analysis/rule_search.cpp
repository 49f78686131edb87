#include "analysis/rule_search.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "analysis/rule_draft.h"
#include "analysis/statistics.h"

namespace m1pmu {
namespace {

constexpr std::size_t kStartsFromFeatures = 4;
constexpr std::size_t kStartsFromRates = 8;
constexpr std::uint32_t kNoRow = ~0U;

// Where each row of the problem is on the sheet. Rows that add nothing new are not on it.
std::vector<std::uint32_t> lay_out_rows(const RuleProblem& problem, Worksheet& sheet) {
  std::vector<std::uint32_t> places(problem.target.size(), kNoRow);
  std::map<std::pair<std::size_t, float>, std::size_t> known;
  for (std::size_t row = 0; row < places.size(); ++row) {
    float target = problem.target[row];
    if (std::isnan(target)) continue;
    if (!problem.likeness.empty()) {
      // Exact inputs predict whole numbers, and cannot tell a target from the one that it agrees
      // with.
      const float whole = std::round(target);
      if (judge_prediction(target, whole) != Prediction::Wrong) target = whole;
      const auto [place, is_new] =
          known.try_emplace({problem.likeness[row], target}, sheet.target.size());
      if (!is_new) {
        ++sheet.weight[place->second];
        continue;
      }
    }
    places[row] = static_cast<std::uint32_t>(sheet.target.size());
    sheet.target.push_back(target);
    sheet.weight.push_back(1);
    // Three percent of a long body would hide a whole instruction from an exact rule.
    constexpr float kUnderOne = 0.5F;
    const float tolerance = tolerance_at(target);
    sheet.tolerance.push_back(problem.likeness.empty() ? tolerance
                                                       : std::min(tolerance, kUnderOne));
  }
  return places;
}

// The inputs keep their numbers; those that may not be used are empty.
Worksheet worksheet_of(const RuleProblem& problem) {
  Worksheet sheet;
  const std::vector<std::uint32_t> places = lay_out_rows(problem, sheet);
  sheet.rows.resize(sheet.target.size());
  for (std::uint32_t index = 0; index < problem.inputs.size(); ++index) {
    const RuleInput& input = problem.inputs[index];
    sheet.inputs.push_back({{}, input.complexity, input.is_rate, input.largest_multiple});
    if (!problem.usable[index]) continue;
    for (const auto [row, value] : input.by_row) {
      if (places[row] == kNoRow) continue;
      sheet.inputs.back().by_row.push_back({places[row], value});
      sheet.rows[places[row]].push_back({index, value});
    }
  }
  return sheet;
}

// A slow clock counts a fixed share of a rate, too small for a term of a sum: "0x02 / 133". Many
// rates are near enough where the target is active, so the one that is nearest everywhere wins.
std::optional<RuleTerm> best_small_share(const Worksheet& sheet) {
  constexpr double kLeastDivisor = 17;
  constexpr double kLargestDivisor = 255;
  std::optional<RuleTerm> best;
  float least_error = 0;
  for (std::uint32_t input = 0; input < sheet.inputs.size(); ++input) {
    if (!sheet.inputs[input].is_rate) continue;
    std::vector<double> ratios;
    for (const auto [row, value] : sheet.inputs[input].by_row) {
      if (sheet.target[row] >= kActiveRate) ratios.push_back(value / sheet.target[row]);
    }
    const double divisor = std::round(median(ratios));
    if (divisor < kLeastDivisor || divisor > kLargestDivisor) continue;
    const RuleTerm term{input, static_cast<float>(1 / divisor)};
    float error = 0;  // beyond that of predicting nothing
    for (const auto [row, value] : sheet.inputs[input].by_row) {
      error += std::abs(sheet.target[row] - term.coefficient * value) - sheet.target[row];
    }
    if (error >= least_error) continue;
    least_error = error;
    best = term;
  }
  return best;
}

RuleDraft best_of_features(const Worksheet& sheet) {
  const RuleDraft empty(sheet);
  RuleDraft best = empty;
  for (const ScoredTerm& first : empty.best_terms(kStartsFromFeatures, false)) {
    RuleDraft draft = empty;
    draft.add(first.term);
    draft.improve();
    if (draft.cost() < best.cost()) best = draft;
  }
  if (!best.hopeless()) best.rebuild();
  return best;
}

// Being the same as another rate explains nothing, and nor does a small correction to that.
bool is_mostly_a_copy(const RuleDraft& draft, const Worksheet& sheet) {
  return std::any_of(draft.rule().begin(), draft.rule().end(), [&](const RuleTerm& term) {
    if (term.coefficient != 1 || !sheet.inputs[term.input].is_rate) return false;
    RuleDraft copy(sheet);
    copy.add(term);
    return 2 * draft.cost() > copy.cost();
  });
}

// Whether a rate could be a part of the target: it seldom exceeds it, and is a good share of it.
bool could_be_part(const RuleInput& input, const Worksheet& sheet, float whole) {
  constexpr float kLeastShare = 0.25F;
  constexpr float kMostExcess = 0.01F;
  float within = 0;
  float excess = 0;
  for (const auto [row, value] : input.by_row) {
    within += std::min(value, sheet.target[row]);
    excess += std::max(0.0F, value - sheet.target[row] - sheet.tolerance[row]);
  }
  return within >= kLeastShare * whole && excess <= kMostExcess * within;
}

// A part mends no row by itself, so it loses the first vote to any multiple of a look-alike. Each
// is therefore tried with the rate that completes it best.
RuleDraft best_pair_of_parts(const Worksheet& sheet) {
  const float whole = std::accumulate(sheet.target.begin(), sheet.target.end(), 0.0F);
  const RuleDraft empty(sheet);
  RuleDraft best = empty;
  for (std::uint32_t input = 0; input < sheet.inputs.size(); ++input) {
    if (!sheet.inputs[input].is_rate || !could_be_part(sheet.inputs[input], sheet, whole)) continue;
    RuleDraft draft = empty;
    draft.add({input, 1});
    for (const ScoredTerm& rest : draft.best_terms(1, true)) draft.add(rest.term);
    if (draft.cost() < best.cost() && !is_mostly_a_copy(draft, sheet)) best = draft;
  }
  return best;
}

RuleDraft best_relation(const Worksheet& sheet) {
  const RuleDraft empty(sheet);
  RuleDraft best = empty;
  const auto consider = [&](const RuleDraft& draft) {
    if (draft.rates() > 0 && draft.cost() < best.cost() && !is_mostly_a_copy(draft, sheet))
      best = draft;
  };
  for (const ScoredTerm& first : empty.best_terms(kStartsFromRates, true)) {
    RuleDraft draft = empty;
    draft.add(first.term);
    draft.improve();
    consider(draft);
  }
  if (RuleDraft parts = best_pair_of_parts(sheet); parts.rates() > 0) {
    parts.improve();
    consider(parts);
  }
  if (const std::optional<RuleTerm> share = best_small_share(sheet)) {
    RuleDraft draft = empty;
    draft.add(*share);
    consider(draft);
  }
  if (!best.hopeless()) {
    RuleDraft draft = best;
    draft.rebuild();
    consider(draft);
  }
  return best;
}

// Of the inputs that the rows in view do not tell apart, a term that adds takes the most general.
// One that takes away is an exception, and says nothing of other code: it takes the narrowest.
Rule with_narrow_exceptions(Rule rule, const Worksheet& sheet, const RuleProblem& problem) {
  for (RuleTerm& term : rule) {
    if (term.coefficient > 0 || sheet.inputs[term.input].is_rate) continue;
    for (std::uint32_t other = 0; other < sheet.inputs.size(); ++other) {
      if (!sheet.inputs[other].is_rate &&
          problem.inputs[other].by_row.size() < problem.inputs[term.input].by_row.size() &&
          sheet.inputs[other].by_row == sheet.inputs[term.input].by_row) {
        term.input = other;
      }
    }
  }
  return rule;
}

RuleFit assess_rule(const Rule& rule, const RuleProblem& problem) {
  const std::vector<float> predicted = apply_rule(rule, problem.inputs, problem.target.size());
  const auto is_wrong = [&](std::size_t row, float value) {
    return judge_prediction(problem.target[row], value) == Prediction::Wrong;
  };
  std::vector<bool> fragile(predicted.size());
  for (const RuleTerm& term : rule) {
    std::vector<std::size_t> mended;
    for (const auto [row, value] : problem.inputs[term.input].by_row) {
      if (!std::isnan(problem.target[row]) && !is_wrong(row, predicted[row]) &&
          is_wrong(row, predicted[row] - term.coefficient * value)) {
        mended.push_back(row);
      }
    }
    const bool serves_one_group = std::all_of(mended.begin(), mended.end(), [&](std::size_t row) {
      return problem.group[row] == problem.group[mended.front()];
    });
    for (const std::size_t row : mended) fragile[row] = fragile[row] || serves_one_group;
  }

  RuleScore fit;
  RuleScore trust;
  for (std::size_t row = 0; row < predicted.size(); ++row) {
    if (std::isnan(problem.target[row])) continue;
    const Prediction prediction = judge_prediction(problem.target[row], predicted[row]);
    fit.add(prediction);
    trust.add(fragile[row] ? Prediction::Wrong : prediction);
  }
  return {rule, fit.accuracy(), trust.accuracy()};
}

}  // namespace

RuleFit search_rule(const RuleProblem& problem) {
  const Worksheet sheet = worksheet_of(problem);
  const bool relates = std::any_of(sheet.inputs.begin(), sheet.inputs.end(), [](const auto& input) {
    return input.is_rate && !input.by_row.empty();
  });
  const RuleDraft best = relates ? best_relation(sheet) : best_of_features(sheet);
  return assess_rule(with_narrow_exceptions(best.rule(), sheet, problem), problem);
}

}  // namespace m1pmu
