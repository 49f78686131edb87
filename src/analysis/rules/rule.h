#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "analysis/rates/rate_table.h"

// A rule is a short sum that predicts an event's rate. This is how one is written and scored.
namespace m1pmu {

// A longer sum fits better, but nobody can read it as a sentence.
inline constexpr std::size_t kMostRuleTerms = 4;
// The accuracy from which a rule is reported.
inline constexpr double kAccuracyThatHolds = 0.95;

inline constexpr float kUnknownRate = std::numeric_limits<float>::quiet_NaN();

struct RuleTerm {
  std::uint32_t input;  // an index into RuleDataset::inputs()
  float coefficient;

  bool operator==(const RuleTerm&) const = default;
};

using Rule = std::vector<RuleTerm>;

// NotJudged: one of the rates is unknown, or the event is neither active nor predicted to be.
enum class Prediction { NotJudged, Right, Wrong };

inline Prediction judge_prediction(float measured, float predicted) {
  const float error = std::abs(measured - predicted);
  if (std::isnan(error) || (measured < kActiveRate && std::abs(predicted) < kActiveRate)) {
    return Prediction::NotJudged;
  }
  return error <= tolerance_at(measured) ? Prediction::Right : Prediction::Wrong;
}

struct RuleScore {
  std::size_t judged = 0;
  std::size_t right = 0;

  std::size_t wrong() const { return judged - right; }
  double accuracy() const {
    return judged == 0 ? 0 : static_cast<double>(right) / static_cast<double>(judged);
  }
};

inline RuleScore score_predictions(std::span<const float> measured,
                                   std::span<const float> predicted) {
  RuleScore score;
  for (std::size_t row = 0; row < measured.size(); ++row) {
    const Prediction prediction = judge_prediction(measured[row], predicted[row]);
    score.judged += prediction != Prediction::NotJudged ? 1 : 0;
    score.right += prediction == Prediction::Right ? 1 : 0;
  }
  return score;
}

}  // namespace m1pmu
