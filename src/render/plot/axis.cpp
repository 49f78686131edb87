#include "render/plot/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"

namespace m1pmu {
namespace {

constexpr double kDecade = 10;
// A log scale that has to show zero spans at most this ratio above it.
constexpr double kWidestLogRange = 1e4;
constexpr double kDecadesForZero = 0.5;

std::string decimal_label(double value) {
  constexpr double kMillion = 1e6;
  if (std::abs(value) >= kMillion) return fmt::format("{:.8g}M", value / kMillion);
  return fmt::format("{:.7g}", value == 0 ? 0.0 : value);
}

double power_of_ten_below(double value) { return std::pow(kDecade, std::floor(std::log10(value))); }

}  // namespace

std::string binary_label(double value) {
  if (value >= kGiB) return fmt::format("{:g}Gi", value / kGiB);
  if (value >= kMiB) return fmt::format("{:g}Mi", value / kMiB);
  if (value >= 16 * kKiB) return fmt::format("{:g}Ki", value / kKiB);
  return decimal_label(value);
}

Scale scale_for(const std::vector<double>& values) {
  constexpr double kLogSpan = 4;
  if (values.size() < 3) return Scale::Linear;
  // Judge by the widest gaps. A scan's refinement adds close points around knees, but the widest
  // gaps still show whether the range was geometric.
  double widest_early = 0;
  double widest = 0;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    widest = std::max(widest, values[i + 1] - values[i]);
    if (i == 0 || values[i + 1] <= values.back() / kLogSpan) widest_early = widest;
  }
  const bool geometric =
      values.front() > 0 && values.back() >= kLogSpan * values.front() && widest > 2 * widest_early;
  return geometric ? Scale::Log : Scale::Linear;
}

bool has_axis_below(const Plot& plot, std::size_t panel) {
  constexpr std::size_t kPanelsToAnAxis = 4;
  return (panel + 1) % kPanelsToAnAxis == 0 || panel + 1 == plot.panels.size();
}

std::vector<double> bar_lengths(const std::vector<PlotBar>& bars) {
  double longest = 0;
  for (const PlotBar& bar : bars) longest = std::max(longest, bar.value);
  std::vector<double> lengths;
  lengths.reserve(bars.size());
  for (const PlotBar& bar : bars) lengths.push_back(longest > 0 ? bar.value / longest : 0);
  return lengths;
}

Axis::Axis(Scale scale, const std::vector<double>& values) : scale_(scale) {
  if (values.empty()) return;
  low_ = *std::min_element(values.begin(), values.end());
  high_ = *std::max_element(values.begin(), values.end());
  if (high_ <= 0) scale_ = Scale::Linear;
  double least_positive = high_;
  for (const double value : values) {
    if (value > 0) least_positive = std::min(least_positive, value);
  }
  if (scale_ == Scale::Log) {
    linear_below_ =
        power_of_ten_below(low_ > 0 ? low_ : std::max(least_positive, high_ / kWidestLogRange));
  }
  if (high_ == low_) high_ = low_ + std::max(1.0, std::abs(low_) / kDecade);
}

Axis Axis::horizontal(const Plot& plot, int ticks) {
  std::vector<double> values;
  for (const PlotPanel& panel : plot.panels) {
    for (const PlotLine& line : panel.lines) {
      for (const PlotPoint& point : line.points) values.push_back(point.x);
    }
  }
  for (const PlotMark& mark : plot.marks) values.push_back(mark.x);
  for (const HeatRow& row : plot.heat.rows) {
    for (const HeatCell& cell : row.cells) values.push_back(cell.x);
  }

  Axis axis(plot.x_scale, values);
  if (axis.scale_ == Scale::Log) {
    axis.add_log_ticks(2, ticks);
  } else {
    axis.add_linear_ticks(std::max(1.0, axis.linear_step(ticks)));
  }
  return axis;
}

Axis Axis::vertical(const PlotPanel& panel, Scale scale, int ticks) {
  // The spread is left out, so that one wild sample does not flatten the curve.
  std::vector<double> values;
  if (scale == Scale::Linear) values.push_back(0);
  for (const PlotLine& line : panel.lines) {
    for (const PlotPoint& point : line.points) values.push_back(point.y);
  }

  Axis axis(scale, values);
  if (axis.scale_ == Scale::Log) {
    axis.low_ = axis.low_ > 0 ? axis.linear_below_ : 0;
    axis.high_ = std::pow(kDecade, std::ceil(std::log10(axis.high_)));
    axis.add_log_ticks(kDecade, ticks);
  } else {
    // Keep a minimum height, so that a rate near zero is not magnified to fill the plot.
    constexpr double kLeastHeight = 0.1;
    axis.high_ = std::max(axis.high_, kLeastHeight);
    const double step = axis.linear_step(ticks);
    axis.low_ = step * std::floor(axis.low_ / step);
    axis.high_ = step * std::ceil(axis.high_ / step);
    axis.add_linear_ticks(step);
  }
  return axis;
}

double Axis::place(double value) const {
  return std::clamp((warp(value) - warp(low_)) / (warp(high_) - warp(low_)), 0.0, 1.0);
}

double Axis::warp(double value) const {
  if (scale_ == Scale::Linear) return value;
  const double scaled = value / linear_below_;
  return scaled >= 1 ? std::log10(scaled) : kDecadesForZero * (scaled - 1);
}

double Axis::linear_step(int ticks) const {
  const double least = (high_ - low_) / (ticks - 1);
  const double power = power_of_ten_below(least);
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return kDecade * power;
}

void Axis::add_linear_ticks(double step) {
  constexpr double kRounding = 1e-9;
  const double first = std::ceil(low_ / step - kRounding);
  const auto count = static_cast<int>(std::floor(high_ / step + kRounding) - first) + 1;
  for (int i = 0; i < count; ++i) {
    const double value = (first + i) * step;
    ticks_.push_back({value, decimal_label(value)});
  }
}

void Axis::add_log_ticks(double base, int ticks) {
  constexpr double kRounding = 1e-9;
  const auto exponent = [&](double value) { return std::log(value) / std::log(base); };
  const auto first =
      static_cast<int>(std::ceil(exponent(std::max(low_, linear_below_)) - kRounding));
  const auto last = static_cast<int>(std::floor(exponent(high_) + kRounding));
  if (low_ <= 0) ticks_.push_back({0, "0"});
  for (int power = first; power <= last; power += (last - first) / ticks + 1) {
    const double value = std::pow(base, power);
    ticks_.push_back({value, base == kDecade ? decimal_label(value) : binary_label(value)});
  }
}

}  // namespace m1pmu
