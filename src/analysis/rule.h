#pragma once

#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/rate_table.h"

// Sums of inputs that stand in for a target, row by row. Nothing here knows what they mean.
namespace m1pmu {

// A value that is not zero, with the row or the input that it belongs to.
struct SparseValue {
  std::uint32_t index;
  float value;

  bool operator==(const SparseValue&) const = default;
  auto operator<=>(const SparseValue&) const = default;
};

struct RuleInput {
  std::vector<SparseValue> by_row;
  float complexity = 0;
  bool is_rate = false;  // measured, not exact: it may also be divided
  float largest_multiple = 1;
};

struct RuleTerm {
  std::uint32_t input;
  float coefficient;

  bool operator==(const RuleTerm&) const = default;
};

using Rule = std::vector<RuleTerm>;

// The rule's value in every row.
std::vector<float> apply_rule(const Rule& rule, std::span<const RuleInput> inputs,
                              std::size_t rows);

enum class Prediction { Idle, Right, Wrong };  // Idle: neither active nor predicted to be

inline Prediction judge_prediction(float measured, float predicted) {
  if (measured < kActiveRate && std::abs(predicted) < kActiveRate) return Prediction::Idle;
  return std::abs(measured - predicted) <= tolerance_at(measured) ? Prediction::Right
                                                                  : Prediction::Wrong;
}

// How many predictions were judged, and how many of them were right.
struct RuleScore {
  std::size_t judged = 0;
  std::size_t right = 0;

  void add(Prediction prediction) {
    judged += prediction != Prediction::Idle ? 1 : 0;
    right += prediction == Prediction::Right ? 1 : 0;
  }
  double accuracy() const {
    return judged == 0 ? 0 : static_cast<double>(right) / static_cast<double>(judged);
  }
};

}  // namespace m1pmu
