#include "render/measure.h"

#include <fmt/format.h>

#include "analysis/measured.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// A zero from a counter outside the event's mask looks like any other zero.
bool is_doubtful_zero(const MeasuredEvent& each) {
  return each.rate && each.rate->value == 0 && !each.event.counters_known &&
         !each.event.fixed_counter;
}

std::string measure_csv(const Recording& recording, const EventTable& table) {
  Table csv({{"backend"},
             {"chip"},
             {"core"},
             {"snippet"},
             {"status"},
             {"id"},
             {"name"},
             {"value"},
             {"low"},
             {"high"},
             {"error"}});
  const Source& from = recording.source;
  for (const Entry& entry : recording.entries) {
    if (entry.failure) {
      csv.add({from.backend, from.chip, from.core, entry.name, "error", "", "", "", "", "",
               entry.failure->describe()});
      continue;
    }
    for (const auto& [event, rate] : find_measured(entry, table).events) {
      csv.add({from.backend, from.chip, from.core, entry.name, "ok",
               event.id ? to_string(event.id) : "", event.name, rate ? csv_number(rate->value) : "",
               rate ? csv_number(rate->interval.low) : "",
               rate ? csv_number(rate->interval.high) : ""});
    }
  }
  return csv.csv();
}

}  // namespace

std::string measure_text(const Entry& entry, const EventTable& table) {
  if (entry.failure) return describe_failure(entry.name, *entry.failure) + "\n";
  const Measured measured = find_measured(entry, table);
  Table rows({{"id"}, {"event"}, {"per repetition", Align::Right}, {"interval"}, {""}});
  for (const MeasuredEvent& each : measured.events) {
    rows.add({each.event.id ? to_string(each.event.id) : "-", each.event.name,
              each.rate ? format_rate(each.rate->value) : "not counted",
              each.rate ? format_interval(each.rate->interval) : "",
              is_doubtful_zero(each) ? "its counters are unknown; a sweep finds them" : ""});
  }
  std::string summary;
  if (measured.cycles) summary += format_rate(*measured.cycles) + " cycles a repetition, ";
  if (measured.ipc) summary += fmt::format("IPC {}, ", format_rate(*measured.ipc));
  summary += count_of(entry.runs, "run");
  if (entry.dropped > 0) summary += fmt::format(" ({} disturbed and taken again)", entry.dropped);
  return fmt::format("{}: {}\n{}", printable(entry.name), summary, rows.text(2));
}

Json measure_json(const Entry& entry, const EventTable& table) {
  Json result = json_result(entry.name, entry.failure);
  if (entry.failure) return result;
  const Measured measured = find_measured(entry, table);
  result["runs"] = entry.runs;
  result["dropped"] = entry.dropped;
  result["cycles"] = json_number(measured.cycles);
  result["ipc"] = json_number(measured.ipc);
  result["events"] = Json::array();
  for (const auto& [event, rate] : measured.events) {
    Json item = json_event(event);
    item["value"] = rate ? json_number(rate->value) : Json();
    item["interval"] = rate ? json_interval(rate->interval) : Json();
    result["events"].push_back(std::move(item));
  }
  return result;
}

std::string render_measure(const Recording& recording, const EventTable& table, Format format) {
  if (format == Format::Csv) return measure_csv(recording, table);
  if (format == Format::Json) {
    Json results = Json::array();
    for (const Entry& entry : recording.entries) results.push_back(measure_json(entry, table));
    return json_text(json_results(recording.source, std::move(results)));
  }
  std::string text = describe_source(recording.source) + "\n";
  for (const Entry& entry : recording.entries) text += "\n" + measure_text(entry, table);
  return text;
}

}  // namespace m1pmu
