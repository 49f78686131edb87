#include "analysis/rates/hodges_lehmann.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

namespace m1pmu {
namespace {

// Up to this many values a side, the distribution of the Mann-Whitney U is computed exactly. Above
// it, the normal approximation is used.
constexpr std::size_t kLargestExactSample = 40;

// The number of orderings that give each value of U. These are the coefficients of the Gaussian
// binomial (n + m, n).
std::vector<double> rank_sum_ways(std::size_t n, std::size_t m) {
  std::vector<double> ways(n * m + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t u = n * m; u >= m + i; --u) ways[u] -= ways[u - m - i];
    for (std::size_t u = i; u <= n * m; ++u) ways[u] += ways[u - i];
  }
  return ways;
}

double normal_quantile_above(double tail) {
  Interval z{0, 40};
  while (z.width() > 1e-9) {
    const double middle = std::midpoint(z.low, z.high);
    (std::erfc(middle / std::sqrt(2.0)) / 2 > tail ? z.low : z.high) = middle;
  }
  return z.high;
}

// The largest k for which the chance of U < k is at most `tail`, if both samples are alike.
std::uint64_t critical_rank(std::size_t n, std::size_t m, double tail) {
  if (std::max(n, m) > kLargestExactSample) {
    const double pairs = static_cast<double>(n) * static_cast<double>(m);
    const double deviation = std::sqrt(pairs * static_cast<double>(n + m + 1) / 12);
    const double rank = pairs / 2 + 0.5 - normal_quantile_above(tail) * deviation;
    return static_cast<std::uint64_t>(std::max(rank, 0.0));
  }
  const std::vector<double> ways = rank_sum_ways(n, m);
  double allowed = tail * std::accumulate(ways.begin(), ways.end(), 0.0);
  std::uint64_t rank = 0;
  while (ways[rank] <= allowed) allowed -= ways[rank++];
  return rank;
}

// All the differences between two sorted samples, without writing them out.
class PairwiseDifferences {
 public:
  PairwiseDifferences(const std::vector<double>& baseline, const std::vector<double>& other)
      : baseline_(baseline), other_(other) {}

  std::uint64_t size() const { return std::uint64_t{baseline_.size()} * other_.size(); }

  // The smallest has rank 1.
  double at(std::uint64_t rank) const {
    Interval range{other_.front() - baseline_.back(), other_.back() - baseline_.front()};
    while (range.low < range.high) {
      const double middle = std::midpoint(range.low, range.high);
      const Cut cut = cut_at(middle < range.high ? middle : range.low);
      if (cut.at_most >= rank) {
        range.high = cut.nearest.low;
      } else {
        range.low = cut.nearest.high;
      }
    }
    return range.low;
  }

 private:
  static constexpr double kEndless = std::numeric_limits<double>::infinity();

  struct Cut {
    std::uint64_t at_most = 0;
    Interval nearest{-kEndless, kEndless};  // the nearest differences below and above the limit
  };

  Cut cut_at(double limit) const {
    Cut cut;
    std::size_t next = 0;
    for (const double base : baseline_) {
      while (next < other_.size() && other_[next] - base <= limit) ++next;
      cut.at_most += next;
      if (next > 0) cut.nearest.low = std::max(cut.nearest.low, other_[next - 1] - base);
      if (next < other_.size()) cut.nearest.high = std::min(cut.nearest.high, other_[next] - base);
    }
    return cut;
  }

  const std::vector<double>& baseline_;
  const std::vector<double>& other_;
};

}  // namespace

HodgesLehmann hodges_lehmann(std::vector<double> baseline, std::vector<double> other, double risk) {
  std::sort(baseline.begin(), baseline.end());
  std::sort(other.begin(), other.end());
  const PairwiseDifferences differences(baseline, other);
  const std::uint64_t pairs = differences.size();
  HodgesLehmann shift{
      std::midpoint(differences.at((pairs + 1) / 2), differences.at(pairs / 2 + 1))};
  if (const std::uint64_t rank = critical_rank(baseline.size(), other.size(), risk / 2)) {
    shift.interval = {differences.at(rank), differences.at(pairs + 1 - rank)};
  }
  return shift;
}

}  // namespace m1pmu
