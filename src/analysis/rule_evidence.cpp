#include "analysis/rule_evidence.h"

#include <algorithm>
#include <map>

#include "analysis/rate.h"
#include "base/text.h"
#include "isa/instruction.h"

namespace m1pmu {
namespace {

constexpr float kLargestCoefficient = 8;
// A rare instruction may cost dozens of events, as one that stalls or retries does. Allowing that
// for common ones would let a rule learn timings by heart.
constexpr float kLargestRareCoefficient = 99;
constexpr std::size_t kRareOneIn = 100;
constexpr std::size_t kRareRows = 10;

bool is_main_row(const Located& row) {
  const EntryKind kind = row.entry->kind;
  return kind == EntryKind::Pair || kind == EntryKind::Control ||
         row.measurement == &row.entry->measurements.front();
}

std::vector<Located> main_rows_first(const Recording& recording) {
  std::vector<Located> rows = whole_measurements(recording);
  std::stable_partition(rows.begin(), rows.end(), is_main_row);
  return rows;
}

// Without a condition: "b.ne" is "b".
std::string mnemonic_of(std::string_view statement) {
  return to_lower(statement.substr(0, statement.find_first_of(" \t.")));
}

// What an entry tests: the first mnemonic of a pair's real side that the fake one lacks, or else
// the first of all. Entries that differ only in a number are variants of one test.
std::string mnemonic_under_test(const Entry& entry) {
  if (!entry.family.empty()) return to_lower(entry.family);
  const std::vector<std::string> real = statements_of(entry.measurements.front());
  if (real.empty()) return entry.name.substr(0, entry.name.find_first_of("0123456789"));
  const std::vector<std::string> fake = statements_of(entry.measurements.back());
  const auto own = std::find_if(real.begin(), real.end(), [&](const std::string& statement) {
    return std::find(fake.begin(), fake.end(), statement) == fake.end();
  });
  return mnemonic_of(own == real.end() ? real.front() : *own);
}

// Whether each instruction of the code ran once a repetition, and no other.
bool runs_as_written(const Located& row) {
  const Measurement& measurement = *row.measurement;
  if (measurement.code.empty()) return false;
  const auto may_leave = [](std::uint32_t word) {
    const Instruction instruction = decode(word);
    return instruction.is_indirect_branch() ||
           (instruction.is_direct_branch() && instruction.branch_offset != kInstructionBytes);
  };
  if (std::none_of(measurement.code.begin(), measurement.code.end(), may_leave)) return true;
  const std::optional<Rate> retired = rate_of(
      measurement.counts.instructions, row.entry->harness.instructions, measurement.repetitions);
  const auto size = static_cast<double>(measurement.code.size());
  return retired && std::abs(retired->value - size) <= tolerance_at(0);
}

// Only published readings say how their repetitions were laid out.
double copies_in_a_row(const Measurement& measurement) {
  if (measurement.turns > 0)
    return measurement.repetitions / static_cast<double>(measurement.turns);
  return !measurement.test.empty() && measurement.loop.empty() ? measurement.repetitions : 1;
}

}  // namespace

std::vector<std::string> statements_of(const Measurement& measurement) {
  std::vector<std::string> statements;
  for (const std::string_view line : split(measurement.text, '\n')) {
    for (const std::string_view piece : split(line.substr(0, line.find("//")), ';')) {
      std::string statement;
      for (const std::string_view word : split_words(piece)) {
        if (statement.empty() && word.ends_with(':')) continue;
        statement.append(statement.empty() ? "" : " ").append(word);
      }
      if (!statement.empty() && statement.front() != '.' && statement.front() != '#') {
        statements.push_back(std::move(statement));
      }
    }
  }
  return statements;
}

RuleEvidence::RuleEvidence(const Recording& recording) : rates_(main_rows_first(recording)) {
  std::map<std::string, std::size_t> numbers;
  for (const Located& row : rates_.rows()) {
    code_.emplace_back();
    if (runs_as_written(row)) {
      code_.back().emplace(row.measurement->code, copies_in_a_row(*row.measurement));
    }
    if (!is_main_row(row)) continue;
    const std::size_t next = numbers.size();
    mnemonic_.push_back(numbers.try_emplace(mnemonic_under_test(*row.entry), next).first->second);
  }
  mnemonic_count_ = numbers.size();

  add_event_inputs();
  add_feature_inputs();
}

void RuleEvidence::add_event_inputs() {
  // Less than this changes no prediction, and most readings are less.
  constexpr float kNegligible = 0.004F;
  constexpr float kComplexityOfEvent = 0.15F;
  for (std::size_t event = 0; event < rates_.events().size(); ++event) {
    RuleInput input{
        .complexity = kComplexityOfEvent, .is_rate = true, .largest_multiple = kLargestCoefficient};
    for (std::uint32_t row = 0; row < main_rows(); ++row) {
      const float rate = rates_.column(event)[row].value;
      if (rate > kNegligible) input.by_row.push_back({row, rate});
    }
    inputs_.push_back(std::move(input));
  }
}

void RuleEvidence::add_feature_inputs() {
  std::map<Feature, std::vector<SparseValue>> columns;
  std::map<std::map<Feature, float>, std::size_t> kinds;
  for (std::uint32_t row = 0; row < main_rows(); ++row) {
    const std::optional<CodeFeatures>& code = code_[row];
    std::map<Feature, float> counts = code ? code->all() : std::map<Feature, float>();
    for (const auto& [feature, count] : counts) columns[feature].push_back({row, count});
    const std::size_t next = kinds.size();
    likeness_.push_back(kinds.try_emplace(std::move(counts), next).first->second);
  }
  // Of features that this code does not tell apart, the simplest stands for all.
  std::map<std::vector<SparseValue>, Feature> distinct;
  for (auto& [feature, column] : columns) {
    Feature& kept = distinct.try_emplace(std::move(column), feature).first->second;
    if (complexity(feature) < complexity(kept)) kept = feature;
  }
  for (const auto& [column, feature] : distinct) {
    features_.push_back(feature);
    const bool rare = column.size() <= std::max(kRareRows, main_rows() / kRareOneIn);
    inputs_.push_back(
        {column, complexity(feature), false, rare ? kLargestRareCoefficient : kLargestCoefficient});
  }
}

bool RuleEvidence::is_plain(std::size_t input) const {
  if (is_event(input)) return true;
  return features_[input - rates_.events().size()].quantity == 0;
}

std::string RuleEvidence::describe(std::size_t input) const {
  return is_event(input) ? to_string(rates_.events()[input])
                         : m1pmu::describe(features_[input - rates_.events().size()]);
}

std::optional<float> RuleEvidence::predict(const Rule& rule, std::size_t row) const {
  float sum = 0;
  for (const RuleTerm& term : rule) {
    if (is_event(term.input)) {
      sum += term.coefficient * rates_.column(term.input)[row].value;
    } else if (const std::optional<CodeFeatures>& code = code_[row]) {
      sum += term.coefficient * code->count(features_[term.input - rates_.events().size()]);
    } else {
      return std::nullopt;
    }
  }
  return std::isnan(sum) ? std::nullopt : std::optional(sum);
}

}  // namespace m1pmu
