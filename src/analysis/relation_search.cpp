#include "analysis/relation_search.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "analysis/statistics.h"

namespace m1pmu {
namespace {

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

// Each draft with each of its few best further rates: the `kept` cheapest of them all.
std::vector<RuleDraft> with_one_more_rate(const std::vector<RuleDraft>& drafts, std::size_t kept) {
  constexpr std::size_t kRatesTried = 4;
  std::vector<RuleDraft> grown;
  for (const RuleDraft& draft : drafts) {
    for (const ScoredTerm& next : draft.best_terms(kRatesTried, true)) {
      RuleDraft longer = draft;
      longer.add(next.term);
      const auto is_same = [&](const RuleDraft& other) {
        return std::is_permutation(other.rule().begin(), other.rule().end(), longer.rule().begin(),
                                   longer.rule().end());
      };
      if (std::none_of(grown.begin(), grown.end(), is_same)) grown.push_back(std::move(longer));
    }
  }
  std::stable_sort(grown.begin(), grown.end(),
                   [](const RuleDraft& a, const RuleDraft& b) { return a.cost() < b.cost(); });
  while (grown.size() > kept) grown.pop_back();
  return grown;
}

std::vector<RuleDraft> first_drafts(const Worksheet& sheet, const Rule& start) {
  constexpr std::size_t kSingles = 8;
  constexpr std::size_t kPairs = 12;
  constexpr std::size_t kTriples = 3;
  const RuleDraft empty(sheet);
  std::vector<RuleDraft> drafts;
  for (const ScoredTerm& first : empty.best_terms(kSingles, true)) {
    drafts.emplace_back(empty).add(first.term);
  }
  // A sum of three looks poor until its last part is in, so the best pair may not lead to it.
  for (RuleDraft& triple : with_one_more_rate(with_one_more_rate(drafts, kPairs), kTriples)) {
    drafts.push_back(std::move(triple));
  }
  if (RuleDraft parts = best_pair_of_parts(sheet); parts.rates() > 0) {
    drafts.push_back(std::move(parts));
  }
  RuleDraft started = empty;
  for (const RuleTerm& term : start) started.add(term);
  for (RuleDraft& one : with_one_more_rate({started}, 1)) drafts.push_back(std::move(one));
  return drafts;
}

}  // namespace

RuleDraft best_relation(const Worksheet& sheet, const Rule& start) {
  RuleDraft best(sheet);
  const auto consider = [&](const RuleDraft& draft) {
    if (draft.rates() > 0 && draft.cost() < best.cost() && !is_mostly_a_copy(draft, sheet)) {
      best = draft;
    }
  };
  for (RuleDraft& draft : first_drafts(sheet, start)) {
    consider(draft);  // improving it may swap its only rate for a feature
    draft.improve();
    consider(draft);
  }
  if (const std::optional<RuleTerm> share = best_small_share(sheet)) {
    RuleDraft draft(sheet);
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

}  // namespace m1pmu
