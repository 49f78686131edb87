#include "render/results/stat.h"

#include <fmt/format.h>

#include "base/text.h"
#include "render/metrics/metrics.h"
#include "render/results/stat_figures.h"

namespace m1pmu {
namespace {

std::string stat_command_text(const StatSummary& summary, const CommandSummary& command) {
  if (command.failure) return describe_failure(command.command, *command.failure) + "\n";
  std::string text = fmt::format("{}\n{}", printable(describe_command(summary, command)),
                                 stat_command_table(summary, command).text(2));
  if (command.since_stored && command.figure)
    text += '\n' + printable(describe_verdict(summary, command)) + ".\n";
  if (command.report) text += '\n' + metrics_text(*command.report, command.report_before());
  return text;
}

bool any_partial_count(const StatSummary& summary) {
  for (const CommandSummary& command : summary.commands) {
    for (const std::optional<MetricSummary>& metric : command.metrics) {
      if (metric && metric->partial()) return true;
    }
  }
  return false;
}

std::string stat_text(const StatSummary& summary) {
  std::string text = printable(describe_setting(summary.setting)) + "\n";
  for (const CommandSummary& command : summary.commands) {
    text += "\n" + stat_command_text(summary, command);
  }
  if (const Table checks = gate_table(checked_counts(summary)); !checks.empty()) {
    text += fmt::format("\nThe gate, {}\n{}", reference_title(summary), checks.text(2));
  }
  if (any_partial_count(summary)) {
    text +=
        "\nA partial count misses the time on another type of core, or without a free counter.\n"
        "It is neither scaled up nor compared.\n";
  }
  return text;
}

Cell interval_cell(const std::optional<Interval>& interval) {
  return interval ? Cell(std::vector{interval->low, interval->high}) : Cell();
}

Row stat_metric_row(const Metric& about, const std::optional<MetricSummary>& metric) {
  const auto figure = [&](auto member) { return metric ? Cell((*metric).*member) : Cell(); };
  const bool compared = metric && metric->delta;
  const std::optional<Interval> interval = compared ? metric->delta->interval : std::nullopt;
  return Row{{"unit", metric_unit_name(about.unit)},
             {"counted", metric.has_value()},
             {"coverage", figure(&MetricSummary::coverage)},
             {"mean", figure(&MetricSummary::mean)},
             {"stddev", figure(&MetricSummary::stddev)},
             {"median", figure(&MetricSummary::median)},
             {"min", figure(&MetricSummary::min)},
             {"max", figure(&MetricSummary::max)},
             {"outliers", figure(&MetricSummary::outliers)},
             {"delta", compared ? Cell(metric->delta->value) : Cell()},
             {"interval", interval_cell(interval)},
             {"ratio", compared && metric->baseline
                           ? Cell(1 + metric->delta->value / *metric->baseline)
                           : Cell()},
             {"significant", interval ? Cell(metric->delta->significant()) : Cell()}} +
         table_only({{"metric", about.name},
                     {"delta_low", interval ? Cell(interval->low) : Cell()},
                     {"delta_high", interval ? Cell(interval->high) : Cell()}});
}

Row gate_figure_row(const CommandSummary& command) {
  const auto& [measure, change] = command.figure.value();
  const std::optional<OccasionChange>& stored = command.since_stored;
  return {{"measure", measure == GateMeasure::WallTime ? "wall_time" : "cpu_and_sleep"},
          {"change", change.value},
          {"interval", interval_cell(change.interval)},
          {"drift",
           stored && stored->drift_measured
               ? interval_cell(Interval{stored->drift.range.low - 1, stored->drift.range.high - 1})
               : Cell()}};
}

// In CSV, each metric is a line, and then each share and ratio.
Row stat_command_row(const StatSummary& summary, const CommandSummary& command) {
  Row row = Row{{"name", command.command}} + status_fields(command.failure);
  const Row runs = {{"runs", command.runs}};
  if (command.failure) return row + table_only(runs);
  Row metrics;
  std::vector<Row> lines;
  for (std::size_t i = 0; i < command.metrics.size(); ++i) {
    lines.push_back(stat_metric_row(summary.metrics[i], command.metrics[i]));
    metrics.push_back({summary.metrics[i].name, lines.back()});
  }
  row = row + runs + Row{{"metrics", metrics}};
  if (command.report) {
    row = row + metrics_fields(*command.report, command.report_before());
    // A share or ratio is worked out from medians, so it goes in the column of medians.
    for (const MetricValue& value : command.report->values) {
      lines.push_back({{"metric", value.metric->name},
                       {"unit", value.metric->fraction ? "fraction" : "ratio"},
                       {"median", value.value},
                       {"delta", metric_move(value, command.report_before())},
                       {"checked", value.metric->checked}});
    }
  }
  return row + table_only({{"lines", Cell::lines(std::move(lines))}}) +
         only_if(summary.against_baseline,
                 {{"baseline", command.reference ? Cell(command.reference->command) : Cell()}}) +
         only_if(summary.gated,
                 {{"gate", command.verdict ? Cell(to_string(*command.verdict)) : Cell()},
                  {"gate_figure", command.figure ? Cell(gate_figure_row(command)) : Cell()},
                  {"gate_checks", each_of(command.checks, gate_check_row)}});
}

Row stat_document(const StatSummary& summary) {
  const StatSetting& setting = summary.setting;
  const Row source = {{"backend", "perf"},
                      {"chip", text_or_none(setting.chip)},
                      {"core", text_or_none(setting.core)},
                      {"cpus", setting.cpus.empty() ? Cell() : Cell(setting.cpus)},
                      {"kernel", setting.kernel},
                      {"passes", setting.passes}};
  return Row{{"source", source}, {"results", Cell::lines(stat_rows(summary))}} + table_only(source);
}

// Says which time was compared with the stored runs, and how much drift was allowed for.
std::string describe_allowances(const OccasionChange& change, GateMeasure measure) {
  const bool by_sum = measure == GateMeasure::CpuAndSleep;
  const Interval& drift = change.drift.range;
  return fmt::format(
      " in {}, allowing for {} drift of {:+.0f}% … {:+.0f}% in the machine's times{}{}",
      by_sum ? "CPU time plus sleep" : "wall time",
      change.drift_measured ? "a measured" : "an assumed", 100 * (drift.low - 1),
      100 * (drift.high - 1), by_sum ? ". Other work left its wall time in doubt" : "",
      !by_sum                ? ""
      : change.less_parallel ? ", and it can use fewer CPUs than it could"
      : change.more_parallel ? ", and it can use more CPUs than it could"
                             : "");
}

std::string_view reference_phrase(const StatSummary& summary) {
  return summary.against_baseline ? "its baseline" : "the first command";
}

bool is_of_wall_time(const GateCheck& check) { return check.limit.name == kWallTimeName; }

GateVerdict wall_time_verdict(const CommandSummary& command) {
  return std::ranges::find_if(command.checks, is_of_wall_time)->verdict.value();
}

CheckedResult without_wall_time(const CommandSummary& command) {
  CheckedResult result{command.command, command.checks};
  std::erase_if(result.checks, is_of_wall_time);
  return result;
}

}  // namespace

std::vector<CheckedResult> checked_counts(const StatSummary& summary) {
  std::vector<CheckedResult> checked = each_of(summary.commands, without_wall_time);
  std::erase_if(checked, [](const CheckedResult& one) { return one.checks.empty(); });
  return checked;
}

std::vector<GateRemark> stat_gate_remarks(const StatSummary& summary) {
  std::vector<GateRemark> remarks;
  for (const CommandSummary& command : summary.commands) {
    // Against stored runs even a pass gets a remark, because no table shows the figure behind it.
    if (command.figure &&
        (wall_time_verdict(command) != GateVerdict::Pass || command.since_stored)) {
      remarks.push_back({wall_time_verdict(command), describe_verdict(summary, command)});
    }
    std::ranges::move(gate_remarks(without_wall_time(command), reference_phrase(summary)),
                      std::back_inserter(remarks));
  }
  return remarks;
}

std::vector<Row> stat_rows(const StatSummary& summary) {
  return each_of(summary.commands,
                 [&](const CommandSummary& one) { return stat_command_row(summary, one); });
}

std::string describe_verdict(const StatSummary& summary, const CommandSummary& command) {
  const GateFigure& figure = command.figure.value();
  const GateVerdict verdict = wall_time_verdict(command);
  const bool undecided = verdict == GateVerdict::Undecided;
  const std::string_view claim = verdict == GateVerdict::Fail ? "is"
                                 : undecided                  ? "may be"
                                                              : "does not seem";
  return fmt::format(
      "{} {} over {:g}% slower than {}: {}{}{}", quote(command.command), claim,
      100 * summary.limit.value(), reference_phrase(summary),
      stat_change_text({.delta = figure.change, .baseline = 1}, RowScale(MetricUnit::Count, 1)),
      command.since_stored ? describe_allowances(*command.since_stored, figure.measure) : "",
      undecided ? ". The runs cannot decide, so it does not fail" : "");
}

std::string render_stat(const StatSummary& summary, Format format) {
  if (format == Format::Text) return stat_text(summary);
  if (format == Format::Markdown) return stat_markdown(summary);
  const bool has_metrics = std::ranges::any_of(
      summary.commands, [](const CommandSummary& one) { return one.report.has_value(); });
  return data_text(
      stat_document(summary), format,
      fmt::format("backend,core,name,runs,metric,unit,coverage,mean,stddev,median,min,max,outliers,"
                  "delta,ratio,delta_low,delta_high,significant,error{}",
                  has_metrics ? ",checked" : ""));
}

}  // namespace m1pmu
