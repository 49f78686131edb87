#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/rates/rate_table.h"
#include "analysis/rules/features.h"
#include "analysis/rules/rule.h"

namespace m1pmu {

// A value that is not zero, with the row or the input that it belongs to.
struct SparseValue {
  std::uint32_t index;
  float value;

  auto operator<=>(const SparseValue&) const = default;
};

// What a term of a rule may count: an event, or a feature of the code.
struct RuleInput {
  std::vector<SparseValue> by_row;
  float complexity = 0;
};

// A recording as a table for the search, with a row for each measurement. It may not outlive the
// recording.
//
// The training rows come first: each side of a pair, and the first measurement of anything else.
// The "further" rows, such as an instruction's latency tests, run nearly the same code and would
// outweigh the training rows. So they are used only to test the rule that was found.
class RuleDataset {
 public:
  explicit RuleDataset(const Recording& recording);

  const RateTable& rates() const { return rates_; }
  std::size_t training_rows() const { return mnemonic_of_.size(); }
  std::size_t mnemonic_count() const { return mnemonics_.size(); }
  // The mnemonic that a training row tests, as a number and as text.
  std::size_t mnemonic_of(std::size_t row) const { return mnemonic_of_[row]; }
  const std::string& mnemonic_name_of(std::size_t row) const {
    return mnemonics_[mnemonic_of_[row]];
  }
  // False where the code is unknown, or is not what ran: it calls out, skips or loops.
  bool has_features(std::size_t row) const { return code_[row].has_value(); }

  // Over the training rows: first each event of rates(), then each feature.
  std::span<const RuleInput> inputs() const { return inputs_; }
  std::span<const SparseValue> inputs_of(std::size_t row) const { return inputs_of_[row]; }
  bool is_event(std::size_t input) const { return input < rates_.events().size(); }
  // Whether the input counts the instructions of a class, each one once.
  bool is_class(std::size_t input) const {
    return !is_event(input) && feature(input).quantity == 0;
  }
  std::string describe(std::size_t input) const;

  // The prediction for every training row. For speed, an input that a row lacks counts as zero.
  std::vector<float> predict(const Rule& rule) const;
  // For any one row. NaN if the row lacks something that the rule uses.
  float predict(const Rule& rule, std::size_t row) const;

 private:
  Feature feature(std::size_t input) const { return features_[input - rates_.events().size()]; }
  void add_input(RuleInput input);
  void add_event_inputs();
  void add_feature_inputs();

  RateTable rates_;
  std::vector<std::string> mnemonics_;
  std::vector<std::size_t> mnemonic_of_;
  std::vector<std::optional<CodeFeatures>> code_;
  std::vector<Feature> features_;
  std::vector<RuleInput> inputs_;
  std::vector<std::vector<SparseValue>> inputs_of_;
};

}  // namespace m1pmu
