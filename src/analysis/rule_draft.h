#pragma once

#include <optional>

#include "analysis/rule.h"

namespace m1pmu {

// What a search works on: just the rows and inputs that it may use, with like rows merged.
struct Worksheet {
  std::vector<float> target;
  std::vector<float> tolerance;
  std::vector<float> weight;  // how many rows each stands for
  std::vector<RuleInput> inputs;
  std::vector<std::vector<SparseValue>> rows;  // the same values, by row
};

struct ScoredTerm {
  RuleTerm term;
  float gain;
};

// A rule while a local search changes it. The search lowers a description length: the cost of the
// terms, plus about one for each row that is wrong. Least squares would bend a true rule towards a
// few wild rows.
class RuleDraft {
 public:
  explicit RuleDraft(const Worksheet& sheet);

  const Rule& rule() const { return rule_; }
  float cost() const;
  std::size_t rates() const;
  // Whether so many rows are wrong that more search would be wasted.
  bool hopeless() const { return missed() > hopeless_; }

  void add(RuleTerm term);
  // The `count` terms, on different inputs, that lower the cost most.
  std::vector<ScoredTerm> best_terms(std::size_t count, bool rates_only) const;

  // Adds, drops and swaps single terms while that pays.
  void improve();
  // Gets out of dead ends. A term that was taken too greedily draws smaller ones in to patch it, so
  // each is torn out with its patches, and the gap is filled without it.
  void rebuild();

 private:
  class Ballot;

  const RuleInput& input(RuleTerm term) const { return sheet_->inputs[term.input]; }
  float coefficient_of(std::uint32_t index) const;
  float miss_cost(std::size_t row, float predicted) const;
  float missed() const;
  float cost_of(RuleTerm term) const;
  std::optional<float> price_of(RuleTerm term) const;

  std::vector<ScoredTerm> proposals(bool rates_only) const;
  void vote(std::size_t row, float scale, bool rates_only, Ballot& ballot) const;
  float gain_of(const ScoredTerm& proposal, float to_beat) const;

  bool grow();
  bool replace_terms(const Rule& settled = {});
  Rule patches_of(RuleTerm term) const;
  void refill(const Rule& torn);

  const Worksheet* sheet_;
  Rule rule_;
  std::vector<float> predicted_;
  std::vector<float> misses_;
  std::optional<std::uint32_t> banned_;
  float term_cost_;
  float hopeless_;
};

}  // namespace m1pmu
