#include "analysis/curves/knees.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace m1pmu {
namespace {

// A move counts as a change if it reaches all of these: so many standard deviations of noise, this
// fraction of the curve's level, and this fraction of the expected rate.
constexpr double kChangeDeviations = 6;
constexpr double kChangeOfLevel = 0.05;
constexpr double kChangeOfExpected = 0.02;
// Real miss rates creep up to about 0.1 before a structure is full. So a change must also reach
// this fraction of the curve's height, or of the expected rate if that is less.
constexpr double kCreep = 0.1;

// The curve must move this many times faster after a knee than before it.
constexpr double kSteeper = 3;
// Noise could hide an earlier rise of up to this many standard deviations.
constexpr double kHiddenDeviations = 3;
// A change must also rise above this many points before its start.
constexpr std::size_t kLevelPoints = 3;
// The corner is where the slope has gone this fraction of the way from the old slope to the new.
constexpr double kCornerSlope = 1.0 / 3;
// The change began before its corner if the corner is already above the old line by this fraction
// of the next segment's rise.
constexpr double kAlreadyMoving = 0.05;
// A second rise is a knee of its own if it is this many times the threshold for a change.
constexpr double kSeparateRiseInThresholds = 3;
// Two knees are merged if their distance is within both of these fractions: of N, and of the whole
// scanned range.
constexpr double kSameKneeOfN = 0.05;
constexpr double kSameKneeOfRange = 0.1;

// A stretch in which the curve leaves its earlier slope. By the point `end` it has moved from the
// point `start` by at least the threshold for a change.
struct Departure {
  std::size_t start;
  std::size_t end;
  double slope_before;  // both slopes are positive in the direction of the change
  double slope_after;
};

// Finds the knees at which a curve turns upwards, or downwards if `direction` is -1.
class KneeFinder {
 public:
  KneeFinder(std::span<const CleanPoint> points, double direction, const KneeOptions& options)
      : points_(points), direction_(direction), options_(options) {
    const auto [least, most] = std::minmax_element(
        points.begin(), points.end(), [](auto& a, auto& b) { return a.value < b.value; });
    creep_ = kCreep * std::min(options.expect, most->value - least->value);
  }

  void find(std::vector<Knee>& knees) const {
    // Each of several points before a rise finds that same rise. Such overlapping departures are
    // merged, and take the steepest one's slopes.
    std::optional<Departure> change;
    std::size_t reach = 0;
    for (std::size_t i = 1; i + 1 < points_.size(); ++i) {
      const std::optional<Departure> next = departure_from(i);
      if (!next || (change && i > reach && is_same_rise(*change, *next))) continue;
      if (!change || i > reach) {
        if (change) knees.push_back(knee_of(*change));
        change = next;
      } else if (next->slope_after > change->slope_after) {
        change = {change->start, next->end, next->slope_before, next->slope_after};
      }
      reach = std::max(reach, next->end);
    }
    if (change) knees.push_back(knee_of(*change));
  }

 private:
  double x(std::size_t i) const { return static_cast<double>(points_[i].at); }
  double y(std::size_t i) const { return direction_ * points_[i].value; }

  double change_at(std::size_t i) const {
    return std::max(
        {creep_, least_change(y(i), options_.expect), kChangeDeviations * points_[i].noise});
  }

  // The N between two neighbouring points at which the curve has this height, by interpolation.
  double crossing(std::size_t from, std::size_t to, double height) const {
    return std::lerp(x(from), x(to), (height - y(from)) / (y(to) - y(from)));
  }

  // The slope is measured back to where the curve differs by the threshold for a change. Between
  // adjacent points it would depend on noise and on how closely N was sampled.
  double slope_before(std::size_t i) const {
    const double change = change_at(i);
    for (std::size_t back = i; back-- > 0;) {
      const double moved = y(back) - y(i);
      if (std::abs(moved) < change) continue;
      return change / (x(i) - crossing(back + 1, back, y(i) + std::copysign(change, moved)));
    }
    // Noise could hide a slope, the more so the fewer points there are.
    const double hidden = kHiddenDeviations * points_[i].noise / std::sqrt(static_cast<double>(i));
    return (std::abs(y(i) - y(0)) + hidden) / (x(i) - x(0));
  }

  // Whether the rise from `i` to `end` is real: it goes above the last few points, so it is not the
  // recovery from a dip, and the point after `end` is still up.
  bool lasts(std::size_t i, std::size_t end) const {
    double level = y(i);
    for (std::size_t back = 1; back <= std::min(i, kLevelPoints); ++back)
      level = std::max(level, y(i - back));
    if (end + 1 == points_.size()) return !options_.confirmed;
    return y(end + 1) - level >= change_at(i) && y(end) - level >= change_at(i) / 2;
  }

  // Noise often grows past a knee, and the threshold for a change with it, so one rise can look
  // like two. The second counts as part of the first unless it is several times that threshold.
  bool is_same_rise(const Departure& change, const Departure& next) const {
    const double moved = y(next.start) - y(change.start);
    return moved > change_at(change.start) / 2 && moved < change_at(next.start) &&
           y(next.end) - y(next.start) < kSeparateRiseInThresholds * change_at(next.start);
  }

  std::optional<Departure> departure_from(std::size_t i) const {
    const double change = change_at(i);
    std::size_t end = i + 1;
    for (; end < points_.size() && y(end) > y(i) - change; ++end) {
      if (y(end) >= y(i) + change && lasts(i, end)) break;
    }
    if (end == points_.size() || y(end) < y(i)) return std::nullopt;
    const double reached =
        y(end - 1) < y(i) + change ? crossing(end - 1, end, y(i) + change) : x(end);
    const double after = change / (reached - x(i));
    const double before = slope_before(i);
    if (after < kSteeper * before) return std::nullopt;
    return Departure{i, end, before, after};
  }

  // Whether the change began in the gap before its corner.
  bool is_already_moving(std::size_t corner, const Departure& change) const {
    const std::size_t last = corner - 1;
    const double slope =
        last == 0 ? change.slope_before : (y(last) - y(last - 1)) / (x(last) - x(last - 1));
    const double moved = y(corner) - y(last) - 2 * points_[corner].noise -
                         std::clamp(slope, 0.0, change.slope_before) * (x(corner) - x(last));
    return moved > kAlreadyMoving * std::max(y(corner + 1) - y(corner), change_at(corner));
  }

  Knee knee_of(const Departure& change) const {
    // The corner is the point that lies furthest below a line whose slope is between the old and
    // the new. Points that lie almost as far below, within noise, give the knee's interval.
    const double slope = std::lerp(change.slope_before, change.slope_after, kCornerSlope);
    const auto depth = [&](std::size_t i) { return slope * (x(i) - x(change.end)) - y(i); };
    std::size_t corner = change.start;
    for (std::size_t i = change.start; i < change.end; ++i) {
      if (depth(i) >= depth(corner)) corner = i;
    }

    std::size_t low = corner;
    std::size_t high = corner + 1;
    for (std::size_t i = change.start; i < change.end; ++i) {
      if (depth(corner) - depth(i) >= 3 * points_[corner].noise) continue;
      low = std::min(low, i);
      high = std::max(high, i + 1);
    }
    const bool already_moving = is_already_moving(corner, change);
    if (already_moving) low = std::min(low, corner - 1);

    std::optional<std::int64_t> foot;
    if (already_moving) foot = foot_of_ramp(points_, corner - 1);
    if (!foot) foot = foot_of_ramp(points_, corner);
    const std::int64_t at = foot.value_or(points_[corner].at);
    return {at, {x(low), x(high)}, points_[at < points_[corner].at ? corner - 1 : corner].value};
  }

  std::span<const CleanPoint> points_;
  double direction_;
  KneeOptions options_;
  double creep_ = 0;
};

std::vector<Knee> join_close_knees(const std::vector<Knee>& knees, double range) {
  std::vector<Knee> joined;
  for (const Knee& knee : knees) {
    const auto at = static_cast<double>(knee.at);
    const double near = std::min(kSameKneeOfN * std::abs(at), kSameKneeOfRange * range);
    if (!joined.empty() && at - static_cast<double>(joined.back().at) <= near) {
      joined.back().interval.high = std::max(joined.back().interval.high, knee.interval.high);
    } else {
      joined.push_back(knee);
    }
  }
  return joined;
}

}  // namespace

double least_change(double level, double expect) {
  return std::max(kChangeOfExpected * expect, kChangeOfLevel * std::abs(level));
}

std::vector<Knee> find_knees(std::span<const CurvePoint> curve, const KneeOptions& options) {
  const std::vector<CleanPoint> points = clean_curve(curve);
  if (points.empty()) return {};
  std::vector<Knee> knees;
  for (const double direction : {1.0, -1.0}) KneeFinder(points, direction, options).find(knees);
  std::sort(knees.begin(), knees.end(), [](const Knee& a, const Knee& b) { return a.at < b.at; });

  knees = join_close_knees(
      knees, static_cast<double>(points.back().at) - static_cast<double>(points.front().at));
  for (std::size_t i = 0; i < knees.size(); ++i) {
    const bool last = i + 1 == knees.size();
    knees[i].after = last ? points.back().value : knees[i + 1].before;
    knees[i].until = last ? points.back().at : knees[i + 1].at;
  }
  return knees;
}

}  // namespace m1pmu
