#include "analysis/curve.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace m1pmu {
namespace {

// For normal noise, the median of what scatter_at() gives is this many standard deviations.
constexpr double kScatterPerDeviation = 0.42;
// A 95% interval is about this many standard deviations wide.
constexpr double kDeviationsPerInterval = 4;
constexpr std::size_t kNoiseNeighbours = 3;  // on each side
constexpr std::size_t kWidestSpike = 2;      // points
constexpr double kSpikeDeviations = 4;
constexpr double kStraightWithin = 0.03;  // of a ramp's slope
constexpr double kSnapWithin = 0.1;       // of the gap between two points

// How far a point is from the nearest of its neighbours and of the line through them. Steps, bends
// and slopes each leave one of the three small; only noise leaves none.
double scatter_at(std::span<const CurvePoint> curve, std::size_t i) {
  const CurvePoint& left = curve[i - 1];
  const CurvePoint& right = curve[i + 1];
  const double along = (static_cast<double>(curve[i].at) - static_cast<double>(left.at)) /
                       (static_cast<double>(right.at) - static_cast<double>(left.at));
  const double value = curve[i].rate.value;
  return std::min({std::abs(value - left.rate.value), std::abs(value - right.rate.value),
                   std::abs(value - std::lerp(left.rate.value, right.rate.value, along))});
}

double sampling_noise_near(std::span<const CurvePoint> curve, std::size_t i) {
  std::vector<double> widths;
  const std::size_t end = std::min(curve.size(), i + kNoiseNeighbours + 1);
  for (std::size_t near = i - std::min(i, kNoiseNeighbours); near < end; ++near) {
    widths.push_back(curve[near].rate.interval.width());
  }
  return median(widths) / kDeviationsPerInterval;
}

// Scatter is either of one size all along the curve, or a share of the level.
std::vector<CleanPoint> with_noise(std::span<const CurvePoint> curve) {
  std::vector<double> sizes;
  std::vector<double> shares;
  for (std::size_t i = 1; i + 1 < curve.size(); ++i) {
    sizes.push_back(scatter_at(curve, i));
    if (curve[i].rate.value != 0) shares.push_back(sizes.back() / std::abs(curve[i].rate.value));
  }
  const double size = median(sizes) / kScatterPerDeviation;
  const double share = median(shares) / kScatterPerDeviation;
  // Near zero everything is a large share, which says nothing of higher levels.
  constexpr double kLargestShare = 0.02;

  std::vector<CleanPoint> points;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const double value = curve[i].rate.value;
    const double scatter = std::max(size, share > kLargestShare ? 0 : share * std::abs(value));
    points.push_back({curve[i].at, value, std::max(scatter, sampling_noise_near(curve, i))});
  }
  return points;
}

// Whether `run` stands out, in one direction, from two neighbours that are closer to each other.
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
    for (std::size_t width = kWidestSpike; width > 0 && !kept.empty(); --width) {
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

// The straighter of the two lines through three points, if either is straight. It is to be
// followed back as far as `from`.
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
  // Disturbances add counts, so where a peak could also be read as a dip beside it, it is a peak.
  return without_spikes(without_spikes(with_noise(curve), 1), -1);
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
  const double along = (static_cast<double>(low) - static_cast<double>(first)) /
                       (static_cast<double>(last) - static_cast<double>(first));
  if (along < kSnapWithin) return first;
  return along > 1 - kSnapWithin ? last : low;
}

}  // namespace m1pmu
