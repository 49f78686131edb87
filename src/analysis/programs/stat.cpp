#include "analysis/programs/stat.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "analysis/programs/gate.h"
#include "base/text.h"

namespace m1pmu {
namespace {

constexpr double kRiskForACommand = 0.05;
// An event counts as measured throughout from this fraction of the time. Sleeping and waking can
// leave perf's time_running this far below time_enabled with no counts missed.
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
  if (samples.partial()) {
    summary.coverage = samples.time_counted / samples.time_wanted;
  }
  return summary;
}

// The change as a fraction of the baseline. It is estimated from logarithms, so no bound is under
// -100%. Logarithms keep the order of the values, so they do not change what is significant.
// Returns nothing if the baseline has so many zeros that the ratio has no upper bound.
std::optional<HodgesLehmann> relative_change(std::vector<double> baseline,
                                             std::vector<double> other, double risk) {
  constexpr double kLogOfZero = -1000;
  for (std::vector<double>* values : {&baseline, &other}) {
    for (double& value : *values) value = value > 0 ? std::log(value) : kLogOfZero;
  }
  HodgesLehmann change = hodges_lehmann(std::move(baseline), std::move(other), risk);
  std::optional<Interval>& interval = change.interval;
  if ((interval ? interval->high : change.value) > -kLogOfZero / 4) return std::nullopt;
  change.value = std::expm1(change.value);
  if (interval) interval = {std::expm1(interval->low), std::expm1(interval->high)};
  return change;
}

std::vector<std::optional<MetricSummary>> summarize_metrics(const CommandSamples& command) {
  std::vector<std::optional<MetricSummary>> metrics;
  metrics.reserve(command.metrics.size());
  for (const MetricSamples& metric : command.metrics) {
    metrics.push_back(command.failure ? std::nullopt : summarize_metric(metric));
  }
  return metrics;
}

// A stored command, with its metrics in the order of `wanted`.
CommandSamples with_metrics(const CommandSamples& stored, const std::vector<Metric>& had,
                            const std::vector<Metric>& wanted) {
  CommandSamples command{stored.command, stored.failure, stored.runs, {}};
  for (const Metric& metric : wanted) {
    const auto found = std::find_if(had.begin(), had.end(),
                                    [&](const Metric& one) { return one.name == metric.name; });
    command.metrics.push_back(found == had.end() ? MetricSamples{}
                                                 : stored.metrics[found - had.begin()]);
  }
  return command;
}

bool is_cpu_time(const Metric& metric) {
  return metric.name == "user_time" || metric.name == "system_time";
}

Occasion occasion_of(const CommandSamples& command, const StatSamples& samples) {
  const StatSetting& setting = samples.setting;
  Occasion occasion{command.metrics.front().values, {}, command.conditions, setting.crowding};
  if (!setting.cpus.empty()) {
    occasion.cpus = static_cast<double>(setting.cpus.size());
  } else if (const auto online = setting.machine.find(kOnlineCpusFact);
             online != setting.machine.end()) {
    occasion.cpus = std::max(1.0, parse_real(online->second).value_or(1));
  }
  for (std::size_t i = 0; i < samples.metrics.size(); ++i) {
    if (!is_cpu_time(samples.metrics[i])) continue;
    const std::vector<double>& values = command.metrics[i].values;
    std::vector<double>& cpu = occasion.cpu;
    cpu.resize(values.size());
    std::transform(values.begin(), values.end(), cpu.begin(), cpu.begin(), std::plus());
  }
  return occasion;
}

// Widens the intervals of wall and CPU time by the machine's drift and load, so that a change in
// the machine is not reported as a change in the command.
void allow_for_machine(const std::vector<Metric>& metrics, CommandSummary& command) {
  const OccasionChange& change = command.since_stored.value();
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    std::optional<MetricSummary>& metric = command.metrics[i];
    if (i > 0 && !is_cpu_time(metrics[i])) continue;
    if (!metric || !metric->baseline || !metric->delta->interval) continue;
    const double before = *metric->baseline;
    Interval& interval = *metric->delta->interval;
    const Interval own =
        i == 0 ? Interval{before * change.wall.range.low, before * change.wall.range.high}
               : Interval{(before + interval.low) / change.drift.range.high,
                          (before + interval.high) / change.drift.range.low};
    interval = {std::min(interval.low, own.low - before),
                std::max(interval.high, own.high - before)};
  }
}

void compare_with_reference(const CommandSamples& reference_samples, const CommandSamples& samples,
                            CommandSummary& summary) {
  summary.reference = {reference_samples.command, summarize_metrics(reference_samples)};
  const ReferenceCommand& reference = *summary.reference;
  const auto whole = [](const std::optional<MetricSummary>& it) { return it && !it->partial(); };
  std::vector<std::size_t> comparable;
  for (std::size_t i = 0; i < summary.metrics.size(); ++i) {
    if (whole(reference.metrics[i]) && whole(summary.metrics[i])) comparable.push_back(i);
  }
  for (const std::size_t i : comparable) {
    // Wall time gets half of the allowed chance of a false alarm, and the other metrics share the
    // rest. So asking for more events does not weaken the test of wall time.
    const double risk = kRiskForACommand / 2 / (i == 0 ? 1 : comparable.size() - 1);
    MetricSummary& metric = *summary.metrics[i];
    const std::vector<double>& before = reference_samples.metrics[i].values;
    const double baseline = reference.metrics[i]->median;
    if (baseline != 0) metric.delta = relative_change(before, samples.metrics[i].values, risk);
    if (!metric.delta) {
      metric.delta = hodges_lehmann(before, samples.metrics[i].values, risk);
      continue;
    }
    metric.baseline = baseline;
    metric.delta->value *= baseline;
    std::optional<Interval>& interval = metric.delta->interval;
    if (interval) interval = {interval->low * baseline, interval->high * baseline};
  }
}

}  // namespace

bool MetricSamples::partial() const { return time_counted < kWholeCoverage * time_wanted; }

StatSummary summarize_stat(const StatSamples& samples, const StatSamples* baseline) {
  StatSummary summary{samples.setting, samples.metrics, {}, baseline != nullptr};
  const std::vector<const CommandSamples*> stored = reference_commands(samples, baseline);

  for (std::size_t i = 0; i < samples.commands.size(); ++i) {
    const CommandSamples& command = samples.commands[i];
    CommandSummary& result = summary.commands.emplace_back(
        CommandSummary{command.command, command.failure, command.runs, summarize_metrics(command)});
    if (baseline && stored[i]) {
      compare_with_reference(with_metrics(*stored[i], baseline->metrics, samples.metrics), command,
                             result);
      if (command.failure) continue;
      result.since_stored = compare_occasions(occasion_of(*stored[i], *baseline),
                                              occasion_of(command, samples), kRiskForACommand / 2);
      if (result.since_stored) allow_for_machine(samples.metrics, result);
    } else if (stored[i]) {
      compare_with_reference(*stored[i], command, result);
    }
  }
  return summary;
}

}  // namespace m1pmu
