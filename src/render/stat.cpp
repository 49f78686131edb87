#include "render/stat.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "render/json.h"

namespace m1pmu {
namespace {

std::string_view metric_unit_name(MetricUnit unit) {
  if (unit == MetricUnit::Seconds) return "seconds";
  return unit == MetricUnit::Bytes ? "bytes" : "count";
}

// Writes all the figures of a row in the unit that suits its mean.
class RowScale {
 public:
  RowScale(MetricUnit unit, double typical) {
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

  std::string operator()(double value) const {
    return fmt::format("{:.{}f}{}", value / size_, decimals_, suffix_);
  }

 private:
  double size_;
  const char* suffix_;
  int decimals_;
};

std::string stat_delta_text(const MetricSummary& metric, const RowScale& scale) {
  if (metric.partial()) {
    return fmt::format("partial: counted for {:.1f}% of the time", metric.coverage * 100);
  }
  if (!metric.delta) return {};
  const Shift& delta = *metric.delta;
  const auto amount = [&](double value) {
    if (metric.baseline) return fmt::format("{:+.1f}%", value / *metric.baseline * 100);
    return (value < 0 ? "" : "+") + scale(value);
  };
  const std::string value = (metric.baseline ? "" : "ratio n/a, ") + amount(delta.value);
  if (!delta.interval) return value + "  too few runs to judge";
  return fmt::format("{} ({} … {})  {}", value, amount(delta.interval->low),
                     amount(delta.interval->high),
                     delta.significant() ? "significant" : "within noise");
}

std::string stat_command_text(const StatSummary& summary, const CommandSummary& command) {
  if (command.failure) return describe_failure(command.command, *command.failure) + "\n";
  const bool first = &command == &summary.commands.front();
  Table table({{"metric"},
               {"mean", Align::Right},
               {"± σ"},
               {"min", Align::Right},
               {"… max"},
               {"outliers", Align::Right},
               {first ? "" : "against the first"}});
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
  return fmt::format("{} ({})\n{}", printable(command.command), count_of(command.runs, "run"),
                     table.text(2));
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
  const StatSetting& setting = summary.setting;
  std::string text = "Backend perf, on ";
  if (!setting.chip.empty()) text += setting.chip + " ";
  if (!setting.core.empty()) text += setting.core + " cores, ";
  text += setting.cpus.empty() ? "any CPU (they are of one type)"
                               : fmt::format("CPU {}", fmt::join(setting.cpus, ","));
  text += setting.kernel ? "; events include the kernel" : "; events leave out the kernel";
  if (setting.passes > 1) text += fmt::format("; a run takes {} passes", setting.passes);
  text += "\n";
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
  }
  const Json source = {{"backend", "perf"},
                       {"chip", setting.chip.empty() ? Json() : Json(setting.chip)},
                       {"core", setting.core.empty() ? Json() : Json(setting.core)},
                       {"cpus", setting.cpus.empty() ? Json() : Json(setting.cpus)},
                       {"kernel", setting.kernel},
                       {"passes", setting.passes}};
  return {{"source", source}, {"results", results}};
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
  }
  return table.csv();
}

}  // namespace

std::string render_stat(const StatSummary& summary, Format format) {
  if (format == Format::Json) return json_text(stat_json(summary));
  return format == Format::Csv ? stat_csv(summary) : stat_text(summary);
}

}  // namespace m1pmu
