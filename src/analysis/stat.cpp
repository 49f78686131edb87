#include "analysis/stat.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace m1pmu {
namespace {

constexpr double kRiskForACommand = 0.05;
// A sleep and a wake-up can leave a counter's two clocks this far apart with nothing missed.
constexpr double kWholeCoverage = 0.999;

// Tukey's fences: further than one and a half interquartile ranges outside the quartiles.
std::size_t count_outliers(const std::vector<double>& sorted) {
  const Interval middle{sorted_quantile(sorted, 0.25), sorted_quantile(sorted, 0.75)};
  const double reach = 1.5 * middle.width();
  return std::count_if(sorted.begin(), sorted.end(), [&](double value) {
    return value < middle.low - reach || value > middle.high + reach;
  });
}

std::optional<MetricSummary> summarize_metric(const MetricSamples& samples) {
  std::vector<double> sorted = samples.values;
  if (sorted.empty()) return std::nullopt;
  std::sort(sorted.begin(), sorted.end());
  const auto count = static_cast<double>(sorted.size());
  MetricSummary summary{.mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / count,
                        .median = sorted_quantile(sorted, 0.5),
                        .min = sorted.front(),
                        .max = sorted.back(),
                        .outliers = count_outliers(sorted)};
  double squares = 0;
  for (const double value : sorted) squares += (value - summary.mean) * (value - summary.mean);
  if (sorted.size() > 1) summary.stddev = std::sqrt(squares / (count - 1));
  if (samples.time_counted < kWholeCoverage * samples.time_wanted) {
    summary.coverage = samples.time_counted / samples.time_wanted;
  }
  return summary;
}

void compare_with_first(const CommandSamples& first_samples, const CommandSummary& first,
                        const CommandSamples& samples, CommandSummary& summary) {
  const auto whole = [](const std::optional<MetricSummary>& it) { return it && !it->partial(); };
  std::vector<std::size_t> comparable;
  for (std::size_t i = 0; i < summary.metrics.size(); ++i) {
    if (whole(first.metrics[i]) && whole(summary.metrics[i])) comparable.push_back(i);
  }
  for (const std::size_t i : comparable) {
    // Wall time takes half of the risk, so that asking for more events never blunts it.
    const double risk = kRiskForACommand / 2 / (i == 0 ? 1 : comparable.size() - 1);
    MetricSummary& metric = *summary.metrics[i];
    metric.delta = shift_between(first_samples.metrics[i].values, samples.metrics[i].values, risk);
    if (first.metrics[i]->median != 0) metric.baseline = first.metrics[i]->median;
  }
}

}  // namespace

StatSummary summarize_stat(const StatSamples& samples) {
  StatSummary summary{samples.setting, samples.metrics, {}};
  for (const CommandSamples& command : samples.commands) {
    CommandSummary result{command.command, command.failure, command.runs, {}};
    for (const MetricSamples& metric : command.metrics) {
      result.metrics.push_back(command.failure ? std::nullopt : summarize_metric(metric));
    }
    if (!summary.commands.empty()) {
      compare_with_first(samples.commands.front(), summary.commands.front(), command, result);
    }
    summary.commands.push_back(std::move(result));
  }
  return summary;
}

}  // namespace m1pmu
