#include "analysis/rules/dataset.h"

#include <algorithm>
#include <map>

#include "analysis/classes/as_written.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

bool is_training_row(const Located& row) {
  return row.entry->is<PairEntry, ControlEntry>() ||
         row.measurement == &row.entry->measurements.front();
}

std::vector<Located> training_rows_first(const Recording& recording) {
  std::vector<Located> rows = whole_measurements(recording);
  std::stable_partition(rows.begin(), rows.end(), is_training_row);
  return rows;
}

// Without a condition: "b.ne" is "b".
std::string leading_mnemonic(std::string_view statement) {
  return to_lower(statement.substr(0, statement.find_first_of(" \t.")));
}

// What an entry tests: the first mnemonic of a pair's real side that the fake one lacks, or else
// the first of all. Entries that differ only in a number are variants of one test.
std::string mnemonic_under_test(const Entry& entry) {
  if (const std::string family = family_of(entry.kind); !family.empty()) return to_lower(family);
  const std::vector<std::string> real = instruction_texts(entry.measurements.front().text);
  if (real.empty()) return entry.name.substr(0, entry.name.find_first_of("0123456789"));
  const std::vector<std::string> fake = instruction_texts(entry.measurements.back().text);
  const auto own = std::find_if(real.begin(), real.end(), [&](const std::string& statement) {
    return std::find(fake.begin(), fake.end(), statement) == fake.end();
  });
  return leading_mnemonic(own == real.end() ? real.front() : *own);
}

}  // namespace

RuleDataset::RuleDataset(const Recording& recording) : rates_(training_rows_first(recording)) {
  std::map<std::string, std::size_t> numbers;
  for (const Located& row : rates_.rows()) {
    code_.emplace_back();
    if (runs_as_written(row)) code_.back().emplace(row.measurement->code);
    if (!is_training_row(row)) continue;
    const auto [known, is_new] = numbers.emplace(mnemonic_under_test(*row.entry), numbers.size());
    if (is_new) mnemonics_.push_back(known->first);
    mnemonic_of_.push_back(known->second);
  }
  inputs_of_.resize(training_rows());
  add_event_inputs();
  add_feature_inputs();
}

void RuleDataset::add_input(RuleInput input) {
  const auto index = static_cast<std::uint32_t>(inputs_.size());
  for (const auto [row, value] : input.by_row) inputs_of_[row].push_back({index, value});
  inputs_.push_back(std::move(input));
}

void RuleDataset::add_event_inputs() {
  // Leaving out rates this small changes no prediction. Most rates are, so the table stays sparse.
  constexpr float kNegligible = 0.004F;
  constexpr float kComplexityOfEvent = 0.15F;
  for (std::size_t event = 0; event < rates_.events().size(); ++event) {
    RuleInput input{.complexity = kComplexityOfEvent};
    for (std::uint32_t row = 0; row < training_rows(); ++row) {
      const float rate = rates_.column(event)[row].value;
      if (rate > kNegligible) input.by_row.push_back({row, rate});
    }
    add_input(std::move(input));
  }
}

void RuleDataset::add_feature_inputs() {
  std::map<Feature, std::vector<SparseValue>> columns;
  for (std::uint32_t row = 0; row < training_rows(); ++row) {
    if (const std::optional<CodeFeatures>& code = code_[row]) {
      for (const auto& [feature, count] : code->all()) columns[feature].push_back({row, count});
    }
  }
  // If several features have the same value in every row, keep only the simplest.
  std::map<std::vector<SparseValue>, Feature> distinct;
  for (auto& [feature, column] : columns) {
    Feature& kept = distinct.try_emplace(std::move(column), feature).first->second;
    if (complexity(feature) < complexity(kept)) kept = feature;
  }
  for (const auto& [column, feature] : distinct) {
    features_.push_back(feature);
    add_input({column, complexity(feature)});
  }
}

std::string RuleDataset::describe(std::size_t input) const {
  return is_event(input) ? to_string(rates_.events()[input]) : m1pmu::describe(feature(input));
}

std::vector<float> RuleDataset::predict(const Rule& rule) const {
  std::vector<float> sums(training_rows());
  for (const auto [input, coefficient] : rule) {
    for (const auto [row, value] : inputs_[input].by_row) sums[row] += coefficient * value;
  }
  return sums;
}

float RuleDataset::predict(const Rule& rule, std::size_t row) const {
  const std::optional<CodeFeatures>& code = code_[row];
  float sum = 0;
  for (const auto [input, coefficient] : rule) {
    if (is_event(input)) {
      sum += coefficient * rates_.column(input)[row].value;
    } else {
      sum += coefficient * (code ? code->count(feature(input)) : kUnknownRate);
    }
  }
  return sum;
}

}  // namespace m1pmu
