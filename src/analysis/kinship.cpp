#include "analysis/kinship.h"

#include <algorithm>
#include <cmath>

namespace m1pmu {
namespace {

// Each id is read in runs of its own, so even one event differs from itself now and then.
constexpr double kStrayShare = 0.0005;
constexpr double kNearCopyAccuracy = 0.99;

// One run says nothing of the scatter, but a disturbed one seldom lands on a whole number.
bool are_different_whole_counts(float a, float b) {
  constexpr float kNearWhole = 0.01F;
  constexpr float kLeastRatio = 1.2F;
  const auto is_whole = [](float rate) { return std::abs(rate - std::round(rate)) <= kNearWhole; };
  return is_whole(a) && is_whole(b) &&
         std::round(std::max(a, b)) > kLeastRatio * std::round(std::min(a, b));
}

bool never_told_apart(std::span<const RateCell> a, std::span<const RateCell> b) {
  const auto most_strays = static_cast<std::size_t>(kStrayShare * static_cast<double>(a.size()));
  std::size_t together = 0;
  std::size_t apart = 0;
  for (std::size_t row = 0; row < a.size() && apart <= most_strays; ++row) {
    if (!a[row].measured() || !b[row].measured()) continue;
    if (clearly_differ(a[row], b[row]) || are_different_whole_counts(a[row].value, b[row].value)) {
      ++apart;
    } else if (a[row].active() && b[row].active()) {
      ++together;
    }
  }
  return together > 0 && static_cast<double>(apart) <= kStrayShare * static_cast<double>(together);
}

bool is_near_copy(std::span<const RateCell> a, std::span<const RateCell> b) {
  RuleScore score;
  for (std::size_t row = 0; row < a.size(); ++row) {
    if (a[row].measured() && b[row].measured()) {
      score.add(judge_prediction(a[row].value, b[row].value));
    }
  }
  return score.accuracy() >= kNearCopyAccuracy;
}

}  // namespace

Kinship::Kinship(const RuleEvidence& evidence)
    : same_as_(evidence.rates().events().size()), used_by_(same_as_.size()) {
  std::vector<std::size_t> active;
  for (std::size_t a = 0; a < same_as_.size(); ++a) {
    const std::span<const RateCell> column = evidence.rates().column(a);
    if (std::none_of(column.begin(), column.end(), [](RateCell one) { return one.active(); })) {
      continue;
    }
    for (const std::size_t b : active) {
      const std::span<const RateCell> other = evidence.rates().column(b);
      const bool same = never_told_apart(column, other);
      if (same) {
        same_as_[a].push_back(b);
        same_as_[b].push_back(a);
      }
      const std::size_t rows = evidence.main_rows();
      if (same || is_near_copy(column.first(rows), other.first(rows))) {
        add_relation(a, b);
        add_relation(b, a);
      }
    }
    active.push_back(a);
  }
}

std::vector<bool> Kinship::leading_to(std::size_t event) const {
  std::vector<bool> reached(used_by_.size());
  std::vector<std::size_t> pending = {event};
  while (!pending.empty()) {
    const std::size_t next = pending.back();
    pending.pop_back();
    if (reached[next]) continue;
    reached[next] = true;
    pending.insert(pending.end(), used_by_[next].begin(), used_by_[next].end());
  }
  return reached;
}

}  // namespace m1pmu
