#include "render/results/stat.h"

#include <fmt/format.h>

#include "base/text.h"
#include "render/metrics/metrics.h"
#include "render/results/stat_figures.h"

namespace m1pmu {
namespace {

std::string_view metric_unit_name(MetricUnit unit) {
  if (unit == MetricUnit::Seconds) return "seconds";
  return unit == MetricUnit::Bytes ? "bytes" : "count";
}

std::string stat_command_text(const StatSummary& summary, const CommandSummary& command) {
  if (command.failure) return describe_failure(command.command, *command.failure) + "\n";
  std::string text = fmt::format("{}\n{}", printable(describe_command(summary, command)),
                                 stat_command_table(summary, command).text(2));
  if (command.since_stored && command.verdict)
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
  if (any_partial_count(summary)) {
    text +=
        "\nA partial count misses the time on another type of core, or without a free counter.\n"
        "It is neither scaled up nor compared.\n";
  }
  return text;
}

Json stat_metric_json(const Metric& about, const std::optional<MetricSummary>& metric) {
  Json json = {{"unit", metric_unit_name(about.unit)}, {"counted", metric.has_value()}};
  for (const char* key : {"coverage", "mean", "stddev", "median", "min", "max", "outliers", "delta",
                          "interval", "ratio", "significant"}) {
    json[key] = nullptr;
  }
  if (!metric) return json;
  json["coverage"] = json_number(metric->coverage);
  json["mean"] = json_number(metric->mean);
  json["stddev"] = json_number(metric->stddev);
  json["median"] = json_number(metric->median);
  json["min"] = json_number(metric->min);
  json["max"] = json_number(metric->max);
  json["outliers"] = metric->outliers;
  if (!metric->delta) return json;
  json["delta"] = json_number(metric->delta->value);
  if (metric->baseline) json["ratio"] = json_number(1 + metric->delta->value / *metric->baseline);
  if (metric->delta->interval) {
    json["interval"] = json_interval(*metric->delta->interval);
    json["significant"] = metric->delta->significant();
  }
  return json;
}

Json gate_figure_json(const CommandSummary& command) {
  const auto& [measure, change] = command.figure.value();
  const std::optional<OccasionChange>& stored = command.since_stored;
  return {{"measure", measure == GateMeasure::WallTime ? "wall_time" : "cpu_and_sleep"},
          {"change", json_number(change.value)},
          {"interval", change.interval ? json_interval(*change.interval) : Json()},
          {"drift", stored && stored->drift_measured
                        ? json_interval({stored->drift.range.low - 1, stored->drift.range.high - 1})
                        : Json()}};
}

// What was allowed for in the figure of a command that has stored runs.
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

std::string stat_csv(const StatSummary& summary) {
  const std::vector<std::string> figures = {"coverage", "mean",     "stddev", "median", "min",
                                            "max",      "outliers", "delta",  "ratio"};
  std::vector<Column> columns = {{"backend"}, {"core"}, {"name"}, {"runs"}, {"metric"}, {"unit"}};
  for (const std::string& figure : figures) columns.push_back({figure});
  columns.insert(columns.end(), {{"delta_low"}, {"delta_high"}, {"significant"}, {"error"}});
  const auto cell = [](const Json& value) { return value.is_null() ? "" : value.dump(); };

  Table table(columns);
  for (const CommandSummary& command : summary.commands) {
    const std::vector<std::string> start = {"perf", summary.setting.core, command.command,
                                            std::to_string(command.runs)};
    if (command.failure) {
      std::vector<std::string> row = start;
      row.resize(columns.size());
      row.back() = command.failure->describe();
      table.add(row);
      continue;
    }
    for (std::size_t i = 0; i < command.metrics.size(); ++i) {
      Json json = stat_metric_json(summary.metrics[i], command.metrics[i]);
      std::vector<std::string> row = start;
      row.insert(row.end(), {summary.metrics[i].name, json["unit"].get<std::string>()});
      for (const std::string& figure : figures) row.push_back(cell(json[figure]));
      for (const int end : {0, 1}) row.push_back(cell(json["interval"][end]));
      row.insert(row.end(), {cell(json["significant"]), ""});
      table.add(row);
    }
    if (!command.report) continue;
    // A share or ratio comes from medians, and so stands in their column.
    for (const MetricValue& value : command.report->values) {
      std::vector<std::string> row = start;
      row.insert(row.end(),
                 {std::string(value.metric->name), value.metric->fraction ? "fraction" : "ratio",
                  "", "", "", csv_number(value.value), "", "", "",
                  csv_number(metric_move(value, command.report_before()))});
      table.add(row);
    }
  }
  return table.csv();
}

}  // namespace

Json stat_json(const StatSummary& summary) {
  const StatSetting& setting = summary.setting;
  Json results = Json::array();
  for (const CommandSummary& command : summary.commands) {
    Json& result = results.emplace_back(json_result(command.command, command.failure));
    if (command.failure) continue;
    result["runs"] = command.runs;
    for (std::size_t i = 0; i < command.metrics.size(); ++i) {
      const Metric& about = summary.metrics[i];
      result["metrics"][about.name] = stat_metric_json(about, command.metrics[i]);
    }
    if (command.report) add_metrics_json(result, *command.report, command.report_before());
    if (summary.against_baseline) {
      result["baseline"] = command.reference ? Json(command.reference->command) : Json();
    }
    if (summary.limit) {
      result["gate"] = command.verdict ? Json(to_string(*command.verdict)) : Json();
      result["gate_figure"] = command.figure ? gate_figure_json(command) : Json();
    }
  }
  const Json source = {{"backend", "perf"},
                       {"chip", setting.chip.empty() ? Json() : Json(setting.chip)},
                       {"core", setting.core.empty() ? Json() : Json(setting.core)},
                       {"cpus", setting.cpus.empty() ? Json() : Json(setting.cpus)},
                       {"kernel", setting.kernel},
                       {"passes", setting.passes}};
  return {{"source", source}, {"results", results}};
}

std::string describe_verdict(const StatSummary& summary, const CommandSummary& command) {
  const GateFigure& figure = command.figure.value();
  const bool undecided = command.verdict == GateVerdict::Undecided;
  const std::string_view claim = command.verdict == GateVerdict::Fail ? "is"
                                 : undecided                          ? "may be"
                                                                      : "does not seem";
  return fmt::format(
      "{} {} over {:g}% slower than {}: {}{}{}", quote(command.command), claim,
      100 * summary.limit.value(), summary.against_baseline ? "its baseline" : "the first command",
      stat_change_text({.delta = figure.change, .baseline = 1}, RowScale(MetricUnit::Count, 1)),
      command.since_stored ? describe_allowances(*command.since_stored, figure.measure) : "",
      undecided ? ". The runs cannot decide, so it does not fail" : "");
}

std::string render_stat(const StatSummary& summary, Format format) {
  if (format == Format::Json) return json_text(stat_json(summary));
  if (format == Format::Markdown) return stat_markdown(summary);
  return format == Format::Csv ? stat_csv(summary) : stat_text(summary);
}

}  // namespace m1pmu
