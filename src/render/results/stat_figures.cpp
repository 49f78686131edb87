#include "render/results/stat_figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {

std::string_view metric_unit_name(MetricUnit unit) {
  if (unit == MetricUnit::Seconds) return "seconds";
  return unit == MetricUnit::Bytes ? "bytes" : "count";
}

RowScale::RowScale(MetricUnit unit, double typical) {
  constexpr std::array kTimes = {" µs", " ms", " s"};
  constexpr std::array kSizes = {" B", " KiB", " MiB", " GiB"};
  constexpr std::array kCounts = {"", " k", " M", " G", " T"};
  std::span<const char* const> suffixes = kCounts;
  if (unit == MetricUnit::Seconds) suffixes = kTimes;
  if (unit == MetricUnit::Bytes) suffixes = kSizes;
  const double step = unit == MetricUnit::Bytes ? kKiB : 1000;
  size_ = unit == MetricUnit::Seconds ? 1e-6 : 1;
  for (; suffixes.size() > 1 && typical >= size_ * step; size_ *= step) {
    suffixes = suffixes.subspan(1);
  }
  suffix_ = suffixes.front();
  decimals_ = typical >= 100 * size_ ? 1 : 2;
}

std::string RowScale::operator()(double value) const {
  return fmt::format("{:.{}f}{}", value / size_, decimals_, suffix_);
}

std::string stat_change_text(const MetricSummary& metric, const RowScale& scale) {
  const HodgesLehmann& delta = metric.delta.value();
  const auto amount = [&](double value) {
    if (metric.baseline) return fmt::format("{:+.1f}%", value / *metric.baseline * 100);
    return (value < 0 ? "" : "+") + scale(value);
  };
  std::string text = (metric.baseline ? "" : "ratio n/a, ") + amount(delta.value);
  if (delta.interval) {
    text += fmt::format(" ({} … {})", amount(delta.interval->low), amount(delta.interval->high));
  }
  return text;
}

std::string stat_delta_text(const MetricSummary& metric, const RowScale& scale) {
  if (metric.partial()) {
    return fmt::format("partial: counted for {:.1f}% of the time", metric.coverage * 100);
  }
  if (!metric.delta) return {};
  return fmt::format("{}  {}", stat_change_text(metric, scale),
                     !metric.delta->interval       ? "too few runs to judge"
                     : metric.delta->significant() ? "significant"
                                                   : "within noise");
}

std::string_view reference_title(const StatSummary& summary) {
  return summary.against_baseline ? "against the baseline" : "against the first";
}

std::string describe_setting(const StatSetting& setting) {
  std::string text = "Backend perf, on ";
  if (!setting.chip.empty()) text += setting.chip + " ";
  if (!setting.core.empty()) text += setting.core + " cores, ";
  text += setting.cpus.empty() ? "any CPU (they are of one type)"
                               : fmt::format("CPU {}", fmt::join(setting.cpus, ","));
  text += setting.kernel ? "; events include the kernel" : "; events leave out the kernel";
  if (setting.passes > 1) text += fmt::format("; a run takes {} passes", setting.passes);
  return text;
}

std::string describe_command(const StatSummary& summary, const CommandSummary& command) {
  const bool renamed = summary.against_baseline && command.reference &&
                       command.reference->command != command.command;
  return fmt::format("{} ({}{})", command.command, count_of(command.runs, "run"),
                     renamed ? "; its baseline ran " + quote(command.reference->command) : "");
}

Table stat_command_table(const StatSummary& summary, const CommandSummary& command) {
  Table table({{"metric"},
               {"mean", Align::Right},
               {"± σ"},
               {"min", Align::Right},
               {"… max"},
               {"outliers", Align::Right},
               {command.reference ? std::string(reference_title(summary)) : ""}});
  for (std::size_t i = 0; i < command.metrics.size(); ++i) {
    const Metric& about = summary.metrics[i];
    const std::optional<MetricSummary>& metric = command.metrics[i];
    if (!metric) {
      table.add({about.name, "not counted", "", "", "", "", ""});
      continue;
    }
    const RowScale scale(about.unit, metric->mean);
    table.add({about.name, scale(metric->mean),
               "± " + (metric->stddev ? scale(*metric->stddev) : "n/a"), scale(metric->min),
               "… " + scale(metric->max), std::to_string(metric->outliers),
               stat_delta_text(*metric, scale)});
  }
  return table;
}

}  // namespace m1pmu
