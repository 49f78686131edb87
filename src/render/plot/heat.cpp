#include "render/plot/heat.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {

HeatScale::HeatScale(const PlotHeat& heat, Scale scale, int shades)
    : scale_(scale), shades_(shades) {
  std::vector<double> values;
  for (const HeatRow& row : heat.rows) {
    for (const HeatCell& cell : row.cells) {
      if (cell.value) values.push_back(*cell.value);
    }
  }
  std::sort(values.begin(), values.end());
  if (values.empty() || values.back() <= 0) scale_ = Scale::Linear;
  if (values.empty()) return;
  low_ = values.front();
  high_ = values.back();
  if (scale_ == Scale::Log) {
    constexpr double kWidestRatio = 1e4;
    low_ = std::max(*std::upper_bound(values.begin(), values.end(), 0.0), high_ / kWidestRatio);
    // Zero gets the first shade to itself.
    if (values.front() <= 0) low_ *= std::pow(low_ / high_ / 2, 1.0 / (shades - 1));
  } else {
    // Cap the scale at twice the range of 99% of the cells. Otherwise a few spikes would put all
    // the other cells in one shade.
    constexpr double kMostCells = 0.99;
    high_ = std::min(high_, low_ + 2 * (sorted_quantile(values, kMostCells) - low_));
    constexpr double kNextToNothing = 0.1;
    high_ = std::max(high_, kNextToNothing);
    if (low_ > 0 && low_ < high_ / shades / 2) low_ = 0;
  }
  // The scale spans at least this fraction of the lowest value, so that the noise of a flat grid
  // does not look like a pattern.
  constexpr double kLeastRange = 0.25;
  high_ = std::max(high_, low_ + kLeastRange * std::abs(low_));
  has_values_above_ = values.back() > high_;
}

int HeatScale::shade_of(double value) const {
  if (value <= low_) return 0;
  const double place = scale_ == Scale::Log ? std::log(value / low_) / std::log(high_ / low_)
                                            : (value - low_) / (high_ - low_);
  return static_cast<int>(std::min(place * shades_, shades_ - 1.0));
}

std::string HeatScale::start_of(int shade) const {
  const double place = static_cast<double>(shade) / shades_;
  const double value =
      scale_ == Scale::Log ? low_ * std::pow(high_ / low_, place) : std::lerp(low_, high_, place);
  return value >= 100 && value < 1e7 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string margin_label(const std::string& label, std::size_t characters) {
  const std::optional<double> number = parse_real(label);
  if (!number || label.size() <= characters) return label;
  const bool is_round = *number > 0 && std::fmod(*number, kMiB) == 0;
  return is_round ? binary_label(*number) : fmt::format("{:.3g}", *number);
}

std::vector<Interval> cell_spans(const HeatRow& row, const Axis& across) {
  std::vector<Interval> spans;
  spans.reserve(row.cells.size());
  for (const HeatCell& cell : row.cells) {
    const double place = across.place(cell.x);
    const double start = spans.empty() ? place : std::midpoint(spans.back().high, place);
    if (!spans.empty()) spans.back().high = start;
    spans.push_back({start, place});
  }
  return spans;
}

}  // namespace m1pmu
