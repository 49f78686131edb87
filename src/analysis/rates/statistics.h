#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace m1pmu {

// The range of fewer values than this holds their true median with under 95% confidence.
inline constexpr std::size_t kFewestForInterval = 6;

struct Interval {
  double low = 0;
  double high = 0;

  double width() const { return high - low; }
};

// Each of these returns zero for no values. Check for that first if "not measured" is possible.

double median(std::vector<double> values);
// `fraction` is 0 for the least value and 1 for the greatest; between two values it interpolates.
double quantile(std::vector<double> values, double fraction);

// These two take values in rising order.
double sorted_quantile(std::span<const double> sorted, double fraction);
// Holds the true median with 95% confidence or more, whatever the distribution. Five values or
// fewer cannot give that confidence, and give their range.
Interval sorted_median_interval(std::span<const double> sorted);

}  // namespace m1pmu
