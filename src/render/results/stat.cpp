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
    if (summary.limit)
      result["gate"] = command.verdict ? Json(to_string(*command.verdict)) : Json();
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
  const MetricSummary& wall = command.metrics.front().value();
  const RowScale scale(MetricUnit::Seconds, wall.mean);
  const bool failed = command.verdict == GateVerdict::Fail;
  std::string text = fmt::format("{} {} over {:g}% slower than {}: {}", quote(command.command),
                                 failed ? "is" : "may be", 100 * summary.limit.value(),
                                 summary.against_baseline ? "its baseline" : "the first command",
                                 stat_change_text(wall, scale));
  if (command.judged_by_cpu_time) {
    const CpuTimeChange& cpu = command.reference.value().cpu_time.value();
    text += fmt::format(
        ". The machine was busy, so it is judged by its CPU time, which went from {} to {}",
        scale(cpu.before), scale(cpu.after));
  }
  return text + (failed ? "" : ". It passes, since the runs leave that in doubt");
}

std::string render_stat(const StatSummary& summary, Format format) {
  if (format == Format::Json) return json_text(stat_json(summary));
  if (format == Format::Markdown) return stat_markdown(summary);
  return format == Format::Csv ? stat_csv(summary) : stat_text(summary);
}

}  // namespace m1pmu
