#include "analysis/rates/agreement.h"

#include <algorithm>
#include <cmath>

namespace m1pmu {
namespace {

// Whether both rates are whole numbers, and clearly different ones. That is evidence even from a
// single run, because a disturbed run seldom lands on a whole number.
bool are_different_whole_counts(float a, float b) {
  constexpr float kNearWhole = 0.01F;
  constexpr float kLeastRatio = 1.2F;
  const auto is_whole = [](float rate) { return std::abs(rate - std::round(rate)) <= kNearWhole; };
  return is_whole(a) && is_whole(b) &&
         std::round(std::max(a, b)) > kLeastRatio * std::round(std::min(a, b));
}

bool exceeds_share(std::size_t part, double share, std::size_t whole) {
  return static_cast<double>(part) > share * static_cast<double>(whole);
}

}  // namespace

bool Agreement::told_apart() const { return exceeds_share(apart, kStrayShare, active); }

bool Agreement::same_event() const {
  return agreeing > 0 && one_sided == 0 && !told_apart() &&
         !exceeds_share(doubtful, kDoubtfulShare, active);
}

bool Agreement::near_copy() const {
  return active > 0 && !exceeds_share(active - agreeing, 1 - kNearCopyShare, active);
}

Agreement compare_events(std::span<const RateCell> a, std::span<const RateCell> b) {
  Agreement found;
  for (std::size_t row = 0; row < a.size(); ++row) {
    if (a[row].measured() != b[row].measured()) ++found.one_sided;
    if (!a[row].measured() || !b[row].measured()) continue;
    const float larger = std::max(a[row].value, b[row].value);
    const float gap = std::abs(a[row].value - b[row].value);
    if (larger >= kActiveRate) {
      ++found.active;
      if (gap <= tolerance_at(larger)) ++found.agreeing;
    }
    // Each of the two rates may be off by the relative tolerance.
    if (gap < std::max(kSilentShare, 2 * kRelativeTolerance * larger) &&
        !clearly_differ(a[row], b[row])) {
      continue;
    }
    const bool apart =
        clearly_differ(a[row], b[row]) || are_different_whole_counts(a[row].value, b[row].value);
    ++(apart ? found.apart : found.doubtful);
  }
  return found;
}

bool follows_cycles(double count, double cycles) {
  return std::abs(count - cycles) <= tolerance_at(cycles, kRoughTolerance);
}

}  // namespace m1pmu
