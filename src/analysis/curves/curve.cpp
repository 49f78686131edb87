#include "analysis/curves/curve.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace m1pmu {
namespace {

// For normal noise, the median of what scatter_at() gives is this many standard deviations.
constexpr double kScatterPerDeviation = 0.42;
// The interval of a median of a few samples is about this many standard deviations wide.
constexpr double kDeviationsPerInterval = 3;
// A point's noise is capped at kStillRanges times the range of the last kStillPoints values. There
// is no cap until the curve has kFewestStillPoints points.
constexpr std::size_t kFewestStillPoints = 4;
constexpr std::size_t kStillPoints = 6;
constexpr double kStillRanges = 2;
// The curve's top is this quantile of its values, which leaves out spikes.
constexpr double kTopQuantile = 0.95;
// A value under this fraction of the top counts as near zero.
constexpr double kNearZeroShareOfTop = 0.1;
constexpr std::size_t kNoiseNeighbours = 4;  // on each side
constexpr std::size_t kWidestSpikePoints = 2;
constexpr double kSpikeDeviations = 4;
// A ramp is straight if the slopes of its two segments differ by less than this fraction.
constexpr double kStraightWithin = 0.03;
// A ramp is extended back by at most this many times its own length, since errors grow with that.
constexpr double kFurthestExtension = 10;
// The foot of a ramp is moved to a measured point if it is closer to it than both kSnapOfGap of the
// gap between the two points around it, and kSnapOfN of its own N.
constexpr double kSnapOfGap = 0.1;
constexpr double kSnapOfN = 0.02;

using Warp = double (*)(double);

// A straight line against a function of N.
class WarpedLine {
 public:
  WarpedLine(const CleanPoint& from, const CleanPoint& to, Warp warp)
      : warp_(warp),
        x_(warp(static_cast<double>(from.at))),
        y_(from.value),
        slope_((to.value - from.value) / (warp(static_cast<double>(to.at)) - x_)) {}

  double slope() const { return slope_; }
  double at(std::int64_t n) const { return y_ + slope_ * (warp_(static_cast<double>(n)) - x_); }

 private:
  Warp warp_;
  double x_;
  double y_;
  double slope_;
};

double unwarped(double n) { return n; }
double reciprocal(double n) { return 1 / n; }

// The least distance from a point to a neighbour, or to a line through both neighbours. On a step,
// a slope or a miss rate one of these distances is small; only noise makes them all large.
double scatter_at(std::span<const CleanPoint> curve, std::size_t i) {
  const CleanPoint& left = curve[i - 1];
  const CleanPoint& right = curve[i + 1];
  const auto off = [&](double value) { return std::abs(curve[i].value - value); };
  const auto off_line = [&](Warp warp) {
    return off(WarpedLine(left, right, warp).at(curve[i].at));
  };
  return std::min({off(left.value), off(right.value), off_line(unwarped),
                   off_line(left.at > 0 ? reciprocal : unwarped)});
}

// The median of the values around a point.
double median_near(const std::vector<double>& values, std::size_t i) {
  const std::size_t end = std::min(values.size(), i + kNoiseNeighbours + 1);
  return median({values.begin() + static_cast<std::ptrdiff_t>(i - std::min(i, kNoiseNeighbours)),
                 values.begin() + static_cast<std::ptrdiff_t>(end)});
}

// Estimates each point's noise from its neighbours. Noise may be constant along the curve,
// proportional to the value, or confined to one stretch, so the largest of the three estimates is
// used.
std::vector<double> scatter_along(std::span<const CleanPoint> points) {
  std::vector<double> levels;
  levels.reserve(points.size());
  for (const CleanPoint& point : points) levels.push_back(std::abs(point.value));
  // Near zero any scatter is a large fraction of the value, so such points are left out of the
  // estimate of proportional noise.
  const double low_level = kNearZeroShareOfTop * quantile(levels, kTopQuantile);
  std::vector<double> sizes;
  std::vector<double> shares;
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    sizes.push_back(scatter_at(points, i) / kScatterPerDeviation);
    if (levels[i] > low_level) shares.push_back(sizes.back() / levels[i]);
  }
  const double size = median(sizes);
  const double share = median(shares);
  std::vector<double> scatter;
  scatter.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    scatter.push_back(std::max({size, share * levels[i], median_near(sizes, i == 0 ? 0 : i - 1)}));
  }
  return scatter;
}

// An upper bound on a point's noise, from the points that lead up to it. A curve is quiet while
// accesses hit and noisy once they miss, and the noise after a knee must not hide the knee.
double most_noise_at(std::span<const CleanPoint> points, std::size_t i) {
  if (i + 1 < kFewestStillPoints) return std::numeric_limits<double>::infinity();
  const auto level = points.first(i + 1).last(std::min(i + 1, kStillPoints));
  const auto [least, most] = std::minmax_element(
      level.begin(), level.end(), [](auto& a, auto& b) { return a.value < b.value; });
  return kStillRanges * (most->value - least->value);
}

std::vector<CleanPoint> with_noise(std::span<const CurvePoint> curve) {
  std::vector<CleanPoint> points;
  std::vector<double> sampling;
  for (const CurvePoint& point : curve) {
    points.push_back({point.at, point.rate.value});
    sampling.push_back(point.rate.interval.width() / kDeviationsPerInterval);
  }
  const std::vector<double> scatter = scatter_along(points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i].noise =
        std::min(std::max(scatter[i], median_near(sampling, i)), most_noise_at(points, i));
  }
  return points;
}

// Whether all of `run` lies above both of its neighbours (below, if `direction` is -1) by more than
// their noise and by more than half of the step between them.
bool is_spike(const CleanPoint& left, std::span<const CleanPoint> run, const CleanPoint& right,
              double direction) {
  const double edge = std::max(direction * left.value, direction * right.value);
  const double least = std::max(kSpikeDeviations * std::max(left.noise, right.noise),
                                std::abs(left.value - right.value) / 2);
  return std::all_of(run.begin(), run.end(), [&](const CleanPoint& point) {
    return direction * point.value - edge > least;
  });
}

std::vector<CleanPoint> without_spikes(std::span<const CleanPoint> points, double direction) {
  std::vector<CleanPoint> kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t width = kWidestSpikePoints; width > 0 && !kept.empty(); --width) {
      if (i + width < points.size() &&
          is_spike(kept.back(), points.subspan(i, width), points[i + width], direction)) {
        i += width;
        break;
      }
    }
    kept.push_back(points[i]);
  }
  return kept;
}

// The straighter of the two lines through three points, if either is straight. The caller
// extends it back to `from`.
std::optional<WarpedLine> line_of_ramp(std::span<const CleanPoint> ramp, std::int64_t from) {
  std::optional<WarpedLine> best;
  double least_bend = kStraightWithin;
  for (const Warp warp : {unwarped, reciprocal}) {
    if (warp == reciprocal && from <= 0) continue;
    const WarpedLine line(ramp[0], ramp[1], warp);
    if (line.slope() == 0) continue;
    const double bend = std::abs(WarpedLine(ramp[1], ramp[2], warp).slope() / line.slope() - 1);
    if (bend < least_bend) {
      least_bend = bend;
      best = line;
    }
  }
  return best;
}

}  // namespace

std::vector<CleanPoint> clean_curve(std::span<const CurvePoint> curve) {
  // Upward spikes are removed first. Disturbances add counts, so a high point next to a low one is
  // more likely to be the wrong one.
  const std::vector<CleanPoint> rough = without_spikes(without_spikes(with_noise(curve), 1), -1);
  // A running median evens out the rest, and leaves steps and ramps exactly as they are.
  std::vector<CleanPoint> smooth = rough;
  for (std::size_t i = 1; i + 1 < rough.size(); ++i) {
    smooth[i].value = median({rough[i - 1].value, rough[i].value, rough[i + 1].value});
  }
  return smooth;
}

std::optional<std::int64_t> foot_of_ramp(std::span<const CleanPoint> curve,
                                         std::size_t last_level) {
  constexpr std::size_t kRampPoints = 3;
  if (last_level == 0 || last_level + kRampPoints >= curve.size()) return std::nullopt;
  const std::optional<WarpedLine> ramp =
      line_of_ramp(curve.subspan(last_level + 1, kRampPoints), curve[last_level].at);
  if (!ramp) return std::nullopt;
  const WarpedLine level(curve[last_level - 1], curve[last_level], unwarped);

  const std::int64_t first = curve[last_level].at;
  const std::int64_t last = curve[last_level + 1].at;
  const double direction = ramp->at(last) > level.at(last) ? 1 : -1;
  const auto begun = [&](std::int64_t n) { return direction * (ramp->at(n) - level.at(n)) > 0; };
  if (begun(first)) return std::nullopt;

  std::int64_t low = first;
  for (std::int64_t high = last; std::midpoint(low, high) != low;) {
    const std::int64_t middle = std::midpoint(low, high);
    (begun(middle) ? high : low) = middle;
  }
  const auto distance = [](std::int64_t a, std::int64_t b) {
    return std::abs(static_cast<double>(a) - static_cast<double>(b));
  };
  const double length = distance(last, curve[last_level + kRampPoints].at);
  if (distance(low, last) > kFurthestExtension * length) return std::nullopt;
  const double near = std::min(kSnapOfGap * distance(first, last), kSnapOfN * distance(low, 0));
  if (distance(low, first) <= near) return first;
  return distance(low, last) <= near ? last : low;
}

}  // namespace m1pmu
