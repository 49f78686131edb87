#include "analysis/rates/statistics.h"

#include <algorithm>
#include <cmath>

namespace m1pmu {
namespace {

// How many of the sorted values lie outside the median's 95% interval, at each end. The number of
// values below the true median is binomial, and each tail may hold 2.5%.
std::size_t values_outside_interval(std::size_t count) {
  constexpr double kTail = 0.025;
  constexpr double kNormalTail = 1.96;
  constexpr std::size_t kLargestExact = 200;
  const auto n = static_cast<double>(count);
  if (count > kLargestExact)
    return static_cast<std::size_t>((n - kNormalTail * std::sqrt(n)) / 2) - 1;

  double exactly = std::ldexp(1.0, -static_cast<int>(count));
  double at_most = exactly;
  for (std::size_t outside = 0;; ++outside) {
    exactly *= (n - static_cast<double>(outside)) / static_cast<double>(outside + 1);
    at_most += exactly;
    if (at_most > kTail) return outside;
  }
}

}  // namespace

double sorted_quantile(std::span<const double> sorted, double fraction) {
  if (sorted.empty()) return 0;
  const double position = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

Interval sorted_median_interval(std::span<const double> sorted) {
  if (sorted.empty()) return {};
  const std::size_t outside = values_outside_interval(sorted.size());
  return {sorted[outside], sorted[sorted.size() - 1 - outside]};
}

double quantile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return sorted_quantile(values, fraction);
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace m1pmu
