#include "analysis/rule_draft.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace m1pmu {
namespace {

constexpr std::size_t kMostTerms = 32;
constexpr std::size_t kMostRates = 6;
constexpr std::array kFractionsOfRate = {0.5F, 0.25F, 0.125F, 0.0625F};
constexpr std::size_t kVotingRows = 96;
constexpr std::size_t kTermsTried = 150;
constexpr std::size_t kRefills = 3;
constexpr int kSearchRounds = 3;
constexpr float kLeastGain = 0.002F;

// The allowed coefficient nearest to `ratio`; 0 if there is none.
inline float nearest_coefficient(float ratio, const RuleInput& input) {
  const float size = std::abs(ratio);
  constexpr float kHalfway = 0.75F;
  if (input.is_rate && size < kHalfway) {
    for (const float fraction : kFractionsOfRate) {
      if (size >= fraction * kHalfway) return std::copysign(fraction, ratio);
    }
    return 0;
  }
  const float rounded_up = size + 0.5F;
  if (rounded_up >= 1 + input.largest_multiple) return 0;
  return std::copysign(static_cast<float>(static_cast<int>(rounded_up)), ratio);
}

// A total order, so that every library's sort gives the same rule.
struct GainsMore {
  bool operator()(const ScoredTerm& a, const ScoredTerm& b) const {
    if (a.gain != b.gain) return a.gain > b.gain;
    return std::pair(a.term.input, a.term.coefficient) <
           std::pair(b.term.input, b.term.coefficient);
  }
};

}  // namespace

// Votes by term. The terms of one input form a linked list.
class RuleDraft::Ballot {
 public:
  explicit Ballot(std::size_t inputs) : first_(inputs, kEnd) {}

  void add(RuleTerm term, float votes) {
    for (std::int32_t at = first_[term.input]; at != kEnd; at = next_[at]) {
      if (terms_[at].term.coefficient == term.coefficient) {
        terms_[at].gain += votes;
        return;
      }
    }
    next_.push_back(std::exchange(first_[term.input], static_cast<std::int32_t>(terms_.size())));
    terms_.push_back({term, votes});
  }

  std::vector<ScoredTerm> take() { return std::move(terms_); }

 private:
  static constexpr std::int32_t kEnd = -1;

  std::vector<ScoredTerm> terms_;
  std::vector<std::int32_t> first_;
  std::vector<std::int32_t> next_;
};

RuleDraft::RuleDraft(const Worksheet& sheet) : sheet_(&sheet), predicted_(sheet.target.size()) {
  float active = 0;
  for (std::size_t row = 0; row < sheet.target.size(); ++row) {
    misses_.push_back(miss_cost(row, 0));
    active += misses_.back() > 0 ? sheet.weight[row] : 0;
  }
  // With much data a term must mend more than one row.
  constexpr float kLeastTermCost = 0.6F;
  constexpr float kTermCostPerRow = 0.0007F;
  term_cost_ = std::max(kLeastTermCost, kTermCostPerRow * active);
  constexpr float kHopelessShare = 0.1F;
  hopeless_ = kHopelessShare * active;
}

// A near miss costs less than a wide one, which leads the search through sums of several terms.
// Too much costs more than too little, which another term can still make up.
inline float RuleDraft::miss_cost(std::size_t row, float predicted) const {
  const float target = sheet_->target[row];
  const float error = std::abs(target - predicted);
  if (error <= sheet_->tolerance[row] || std::max(target, std::abs(predicted)) < kActiveRate) {
    return 0;
  }
  constexpr float kOfAnyMiss = 0.4F;
  constexpr float kOfExcess = 0.7F;
  constexpr float kWidest = 4;
  const float width = std::min(error / std::max(target, 1.0F), kWidest);
  return sheet_->weight[row] *
         (kOfAnyMiss + (1 - kOfAnyMiss) * std::sqrt(width) + (predicted > target ? kOfExcess : 0));
}

float RuleDraft::missed() const { return std::accumulate(misses_.begin(), misses_.end(), 0.0F); }

float RuleDraft::cost() const {
  float total = missed();
  for (const RuleTerm& term : rule_) total += cost_of(term);
  return total;
}

std::size_t RuleDraft::rates() const {
  return std::count_if(rule_.begin(), rule_.end(),
                       [&](const RuleTerm& term) { return input(term).is_rate; });
}

float RuleDraft::coefficient_of(std::uint32_t index) const {
  for (const RuleTerm& term : rule_) {
    if (term.input == index) return term.coefficient;
  }
  return 0;
}

float RuleDraft::cost_of(RuleTerm term) const {
  if (term.coefficient == 0) return 0;
  constexpr float kOfDoubling = 0.04F;
  constexpr float kOfMinus = 0.1F;
  const auto doublings = static_cast<float>(std::abs(std::ilogb(term.coefficient)));
  return term_cost_ * (1 + input(term).complexity + kOfDoubling * doublings +
                       (term.coefficient < 0 ? kOfMinus : 0));
}

// What adding a term does to the cost of the terms. Nothing if the rule may not have it.
std::optional<float> RuleDraft::price_of(RuleTerm term) const {
  const float before = coefficient_of(term.input);
  const float after = before + term.coefficient;
  if (nearest_coefficient(after, input(term)) != after) return std::nullopt;
  if (before == 0 && input(term).is_rate && rates() >= kMostRates) return std::nullopt;
  return cost_of({term.input, after}) - cost_of({term.input, before});
}

void RuleDraft::add(RuleTerm term) {
  for (const auto [row, value] : input(term).by_row) {
    predicted_[row] += term.coefficient * value;
    misses_[row] = miss_cost(row, predicted_[row]);
  }
  term.coefficient += coefficient_of(term.input);
  std::erase_if(rule_, [&](const RuleTerm& other) { return other.input == term.input; });
  if (term.coefficient != 0) rule_.push_back(term);
}

// Each missed row votes for the terms that would mend it. The votes leave out the harm done to
// other rows, so they are an estimate from above.
std::vector<ScoredTerm> RuleDraft::proposals(bool rates_only) const {
  const auto missed_rows = static_cast<std::size_t>(
      std::count_if(misses_.begin(), misses_.end(), [](float miss) { return miss > 0; }));
  // Where many rows are missed, one in each stretch of `step` votes for the whole stretch.
  constexpr float kSamplingSlack = 1.3F;
  const float step = missed_rows > kVotingRows ? missed() / kVotingRows : 0;
  Ballot ballot(sheet_->inputs.size());
  float unheard = 0;
  for (std::size_t row = 0; row < misses_.size(); ++row) {
    unheard += misses_[row];
    if (misses_[row] == 0 || unheard < step) continue;
    vote(row, (step > 0 ? kSamplingSlack : 1) * unheard / misses_[row], rates_only, ballot);
    unheard = 0;
  }

  std::vector<ScoredTerm> proposed = ballot.take();
  std::erase_if(proposed, [&](const ScoredTerm& one) {
    return one.gain < term_cost_ || one.term.input == banned_;
  });
  for (ScoredTerm& one : proposed) one.gain -= term_cost_ * (1 + input(one.term).complexity);
  if (proposed.size() > kTermsTried) {
    std::nth_element(proposed.begin(), proposed.begin() + kTermsTried, proposed.end(), GainsMore());
    proposed.resize(kTermsTried);
  }
  std::sort(proposed.begin(), proposed.end(), GainsMore());
  return proposed;
}

void RuleDraft::vote(std::size_t row, float scale, bool rates_only, Ballot& ballot) const {
  const float lacking = sheet_->target[row] - predicted_[row];
  for (const auto [index, value] : sheet_->rows[row]) {
    const RuleInput& voted = sheet_->inputs[index];
    if (rates_only && !voted.is_rate) continue;
    const float coefficient = nearest_coefficient(lacking / value, voted);
    if (coefficient == 0) continue;
    const float gain = misses_[row] - miss_cost(row, predicted_[row] + coefficient * value);
    if (gain > 0) ballot.add({index, coefficient}, scale * gain);
  }
}

// The true gain of a proposal; 0 as soon as its harm shows that it cannot reach `to_beat`.
float RuleDraft::gain_of(const ScoredTerm& proposal, float to_beat) const {
  const std::optional<float> price = price_of(proposal.term);
  if (!price) return 0;
  constexpr float kSlack = 1.5F;
  const float bearable_harm = kSlack * proposal.gain - to_beat;
  float good = 0;
  float harm = 0;
  for (const auto [row, value] : input(proposal.term).by_row) {
    const float predicted = predicted_[row] + proposal.term.coefficient * value;
    const float change = misses_[row] - miss_cost(row, predicted);
    good += std::max(change, 0.0F);
    harm += std::max(-change, 0.0F);
    if (harm > bearable_harm) return 0;
  }
  return good - harm - *price;
}

std::vector<ScoredTerm> RuleDraft::best_terms(std::size_t count, bool rates_only) const {
  std::vector<ScoredTerm> best;
  for (const ScoredTerm& proposal : proposals(rates_only)) {
    const float to_beat = best.size() < count ? kLeastGain : best.back().gain;
    if (proposal.gain <= to_beat) break;
    const float gain = gain_of(proposal, to_beat);
    if (gain <= to_beat) continue;
    const auto rival = std::find_if(best.begin(), best.end(), [&](const ScoredTerm& other) {
      return other.term.input == proposal.term.input;
    });
    if (rival == best.end()) {
      best.push_back({proposal.term, gain});
    } else if (gain > rival->gain) {
      *rival = {proposal.term, gain};
    }
    std::sort(best.begin(), best.end(), GainsMore());
    best.resize(std::min(best.size(), count));
  }
  return best;
}

// Adds terms while they pay, and while they could still make a rule of it.
bool RuleDraft::grow() {
  bool grown = false;
  for (std::size_t step = rule_.size(); step < kMostTerms; ++step) {
    const std::vector<ScoredTerm> best = best_terms(1, false);
    constexpr float kStepsOfPatience = 8;
    if (best.empty() || missed() - kStepsOfPatience * best.front().gain > hopeless_) break;
    add(best.front().term);
    grown = true;
  }
  return grown;
}

// Takes out each term that is not `settled` in turn, and puts the best one, if any, in its place.
bool RuleDraft::replace_terms(const Rule& settled) {
  bool changed = false;
  for (const RuleTerm& listed : Rule(rule_)) {
    const RuleTerm term{listed.input, coefficient_of(listed.input)};
    if (term.coefficient == 0 || std::count(settled.begin(), settled.end(), term) > 0) continue;
    const float with_it = cost();
    add({term.input, -term.coefficient});
    const float worth = cost() - with_it;
    const std::vector<ScoredTerm> best = best_terms(1, false);
    if (worth > 0 && (best.empty() || best.front().gain <= worth + kLeastGain)) {
      add(term);
      continue;
    }
    if (!best.empty()) add(best.front().term);
    changed = changed || best.empty() || best.front().term != term;
  }
  return changed;
}

void RuleDraft::improve() {
  grow();
  for (int round = 0; round < kSearchRounds && replace_terms(); ++round) grow();
}

// The term, and every term on fewer rows that shares a row with it or with another of these.
Rule RuleDraft::patches_of(RuleTerm term) const {
  Rule found = {term};
  std::vector<bool> covered(misses_.size());
  const auto is_covered = [&](const SparseValue& cell) { return covered[cell.index]; };
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const SparseValue& cell : input(found[next]).by_row) covered[cell.index] = true;
    for (const RuleTerm& other : rule_) {
      const std::vector<SparseValue>& cells = input(other).by_row;
      if (cells.size() <= input(term).by_row.size() &&
          std::count(found.begin(), found.end(), other) == 0 &&
          std::any_of(cells.begin(), cells.end(), is_covered)) {
        found.push_back(other);
      }
    }
  }
  return found;
}

void RuleDraft::rebuild() {
  Rule tried;
  for (std::size_t attempt = 0; attempt < 2 * kMostTerms; ++attempt) {
    const auto next = std::find_if(rule_.begin(), rule_.end(), [&](const RuleTerm& term) {
      return std::count(tried.begin(), tried.end(), term) == 0;
    });
    if (next == rule_.end()) return;
    tried.push_back(*next);
    refill(patches_of(*next));
  }
}

void RuleDraft::refill(const Rule& torn) {
  RuleDraft gapped = *this;
  for (const RuleTerm& term : torn) gapped.add({term.input, -term.coefficient});
  gapped.banned_ = torn.front().input;
  for (const ScoredTerm& first : gapped.best_terms(kRefills, false)) {
    RuleDraft other = gapped;
    other.add(first.term);
    other.grow();
    other.banned_.reset();
    if (other.replace_terms(rule_)) other.grow();
    if (other.cost() >= cost() - kLeastGain) continue;
    other.improve();
    *this = std::move(other);
  }
}

}  // namespace m1pmu
