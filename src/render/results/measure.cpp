#include "render/results/measure.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/metrics/metrics.h"
#include "render/results/code_notes.h"

namespace m1pmu {
namespace {

// A zero from a counter outside the event's mask looks like any other zero.
bool is_doubtful_zero(const MeasuredEvent& each) {
  return each.rate && each.rate->value == 0 && !each.event.counters_known &&
         !each.event.fixed_counter;
}

std::string remark_on_count(const MeasuredEvent& each) {
  if (each.scaled)
    return fmt::format("scaled: counted for {:.1f}% of the time", 100 * *each.scaled);
  return is_doubtful_zero(each) ? "its counters are unknown; a sweep finds them" : "";
}

bool is_used_by_metrics(const Event& event, const MetricReport& report) {
  const auto uses = [&](const MetricValue& value) {
    return std::count(value.metric->events.begin(), value.metric->events.end(), event.name) > 0;
  };
  return event.fixed_counter || std::any_of(report.values.begin(), report.values.end(), uses);
}

}  // namespace

std::string measures_csv(const Source& source, std::span<const MeasureResult> results) {
  Table csv(with_code_columns({{"backend"},
                               {"chip"},
                               {"core"},
                               {"snippet"},
                               {"status"},
                               {"id"},
                               {"name"},
                               {"value"},
                               {"low"},
                               {"high"},
                               {"error"}}));
  for (const MeasureResult& result : results) {
    const Entry& entry = *result.entry;
    if (entry.failure) {
      csv.add({source.backend, source.chip, source.core, entry.name, "error", "", "", "", "", "",
               entry.failure->describe()},
              code_cells(&entry));
      continue;
    }
    for (const auto& [event, rate, scaled] : result.measured.events) {
      csv.add({source.backend, source.chip, source.core, entry.name, scaled ? "scaled" : "ok",
               event.id ? to_string(event.id) : "", event.marked_name(),
               rate ? csv_number(rate->value) : "",
               has_interval(rate) ? csv_number(rate->interval.low) : "",
               has_interval(rate) ? csv_number(rate->interval.high) : ""},
              code_cells(&entry));
    }
  }
  return csv.csv();
}

std::string measure_text(const MeasureResult& result, bool every_event) {
  const Entry& entry = *result.entry;
  const Measured& measured = result.measured;
  if (entry.failure) return describe_failure(entry.name, *entry.failure) + "\n";
  Table rows({{"id"},
              {"event"},
              {result.imported ? "count" : "per repetition", Align::Right},
              {"interval"},
              {""}});
  for (const MeasuredEvent& each : measured.events) {
    const std::optional<MetricReport>& report = result.metrics;
    if (!every_event && report && report->topdown && is_used_by_metrics(each.event, *report))
      continue;
    rows.add({each.event.id ? to_string(each.event.id) : "-", each.event.marked_name(),
              each.rate ? format_rate(each.rate->value) : "not counted",
              has_interval(each.rate) ? format_interval(each.rate->interval) : "",
              remark_on_count(each)});
  }
  std::string summary;
  if (measured.cycles)
    summary +=
        format_rate(*measured.cycles) + (result.imported ? " cycles, " : " cycles a repetition, ");
  if (measured.ipc) summary += fmt::format("IPC {}, ", format_rate(*measured.ipc));
  summary += count_of(entry.runs, "run");
  if (entry.dropped > 0) summary += fmt::format(" ({} disturbed and taken again)", entry.dropped);
  if (entry.clock) summary += fmt::format(", at {:.2f} GHz", entry.clock->mean_hz / 1e9);
  std::string body = rows.empty() ? "" : rows.text(2);
  if (result.metrics) body += (body.empty() ? "" : "\n") + metrics_text(*result.metrics);
  return fmt::format("{}: {}\n{}", printable(entry.name), summary, body);
}

Json measure_json(const MeasureResult& result) {
  const Entry& entry = *result.entry;
  const Measured& measured = result.measured;
  Json json = json_result(entry.name, entry.failure);
  if (entry.failure) return json;
  json["runs"] = entry.runs;
  json["dropped"] = entry.dropped;
  if (entry.clock) json["clock_hz"] = json_number(entry.clock->mean_hz);
  json["cycles"] = json_number(measured.cycles);
  json["ipc"] = json_number(measured.ipc);
  json["events"] = Json::array();
  for (const auto& [event, rate, scaled] : measured.events) {
    Json item = json_event(event);
    item["value"] = rate ? json_number(rate->value) : Json();
    item["interval"] = has_interval(rate) ? json_interval(rate->interval) : Json();
    if (scaled) {
      item["scaled"] = true;
      item["coverage"] = json_number(scaled);
    }
    json["events"].push_back(std::move(item));
  }
  if (result.metrics) add_metrics_json(json, *result.metrics);
  return json;
}

}  // namespace m1pmu
