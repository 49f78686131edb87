#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/features.h"
#include "analysis/rate_table.h"
#include "analysis/rule.h"

namespace m1pmu {

// A recording, laid out for the search for rules. It may not outlive the recording.
//
// Rules are learnt and scored on the main rows, which come first: each side of a pair, and the
// first measurement of anything else. The further rows, such as a page's latency tests, are near
// copies that would outvote them. They only test what was found.
class RuleEvidence {
 public:
  explicit RuleEvidence(const Recording& recording);

  const RateTable& rates() const { return rates_; }
  std::size_t main_rows() const { return mnemonic_.size(); }
  // For each main row, the number of the mnemonic under test.
  const std::vector<std::size_t>& mnemonics() const { return mnemonic_; }
  std::size_t mnemonic_count() const { return mnemonic_count_; }
  // False where the code is unknown, or is not what ran: it calls out, skips or loops.
  bool has_features(std::size_t row) const { return code_[row].has_value(); }

  // Over the main rows: first each event of rates(), then each feature.
  std::span<const RuleInput> inputs() const { return inputs_; }
  bool is_event(std::size_t input) const { return input < rates_.events().size(); }
  // Whether an input is an event, or just counts a class of instructions or lines of code.
  bool is_plain(std::size_t input) const;
  std::string describe(std::size_t input) const;
  // For each main row, a number that is the same where every feature is.
  const std::vector<std::size_t>& likeness() const { return likeness_; }

  // In any row. Nothing if the row lacks something that the rule uses.
  std::optional<float> predict(const Rule& rule, std::size_t row) const;

 private:
  void add_event_inputs();
  void add_feature_inputs();

  RateTable rates_;
  std::vector<std::size_t> mnemonic_;
  std::size_t mnemonic_count_ = 0;
  std::vector<std::optional<CodeFeatures>> code_;
  std::vector<Feature> features_;
  std::vector<std::size_t> likeness_;
  std::vector<RuleInput> inputs_;
};

// A measurement's instructions as text, without labels, comments and directives.
std::vector<std::string> statements_of(const Measurement& measurement);

}  // namespace m1pmu
