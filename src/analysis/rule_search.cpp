#include "analysis/rule_search.h"

#include <algorithm>
#include <map>

#include "analysis/relation_search.h"
#include "analysis/rule_draft.h"

namespace m1pmu {
namespace {

constexpr std::size_t kStartsFromFeatures = 4;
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
  Rule general;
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
    if (!serves_one_group) general.push_back(term);
  }

  RuleScore fit;
  RuleScore trust;
  for (std::size_t row = 0; row < predicted.size(); ++row) {
    if (std::isnan(problem.target[row])) continue;
    const Prediction prediction = judge_prediction(problem.target[row], predicted[row]);
    fit.add(prediction);
    trust.add(fragile[row] ? Prediction::Wrong : prediction);
  }
  return {rule, fit.accuracy(), trust.accuracy(), general};
}

}  // namespace

RuleFit search_rule(const RuleProblem& problem) {
  const Worksheet sheet = worksheet_of(problem);
  const bool relates = std::any_of(sheet.inputs.begin(), sheet.inputs.end(), [](const auto& input) {
    return input.is_rate && !input.by_row.empty();
  });
  const RuleDraft best = relates ? best_relation(sheet, problem.start) : best_of_features(sheet);
  return assess_rule(with_narrow_exceptions(best.rule(), sheet, problem), problem);
}

}  // namespace m1pmu
