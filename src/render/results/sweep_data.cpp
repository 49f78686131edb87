#include "render/results/code_notes.h"
#include "render/results/sweep.h"

namespace m1pmu {
namespace {

Json measured_counters_json(const std::optional<CounterMask>& counters) {
  return counters ? Json(counters->list()) : Json();
}

Json finding_json(const Finding& finding, const EventTable& table) {
  Json json = json_event(table.at(finding.event));
  json["verdict"] = std::string(to_string(finding.verdict));
  json["real"] = json_number(finding.real.value);
  json["fake"] = json_number(finding.fake.value);
  json["delta"] = json_number(finding.delta.value);
  json["interval"] = has_interval(finding.delta) ? json_interval(finding.delta.interval) : Json();
  json["counters"] = measured_counters_json(finding.counters);
  json["samples"] = finding.samples;
  json["exact"] = finding.exact ? Json(*finding.exact) : Json();
  Json& disagreement = json["disagreement"] = Json::array();
  for (const CounterRate& one : finding.disagreement) {
    disagreement.push_back({{"counter", one.counter}, {"rate", json_number(one.rate)}});
  }
  return json;
}

Json mapped_event_json(const MappedEvent& mapped, const EventTable& table) {
  Json json = json_event(table.at(mapped.event));
  json["counters"] = measured_counters_json(mapped.counters);
  json["exact"] = mapped.exact;
  json["pairs"] = Json::array();
  for (const Move& move : mapped.moves) {
    json["pairs"].push_back({{"name", move.pair->name},
                             {"verdict", std::string(to_string(move.finding->verdict))},
                             {"delta", json_number(move.finding->delta.value)}});
  }
  json["same_as"] = Json::array();
  for (const EventId other : mapped.same_as) json["same_as"].push_back(to_string(other));
  return json;
}

// With spaces between: a spreadsheet takes "5-7" for a date.
std::string counters_csv_cell(const std::optional<CounterMask>& counters) {
  std::string cell;
  for (const Counter counter : counters.value_or(CounterMask{}).list()) {
    cell += (cell.empty() ? "" : " ") + std::to_string(counter);
  }
  return cell;
}

}  // namespace

Json pair_json(const PairResult& pair, const EventTable& table) {
  Json result = json_result(pair.name, pair.failure);
  if (pair.failure) return result;
  result["runs"] = pair.runs;
  result["dropped"] = pair.dropped;
  result["expect"] = json_number(pair.expect);
  result["measured"] = to_string(pair.measured);
  Json& events = result["events"] = Json::array();
  for (const Finding& finding : pair.findings) events.push_back(finding_json(finding, table));
  return result;
}

Json map_json(const Results& results, const EventTable& table) {
  Json events = Json::array();
  for (const MappedEvent& mapped : results.map) {
    events.push_back(mapped_event_json(mapped, table));
  }
  Json conflicts = Json::array();
  for (const Conflict& conflict : results.conflicts) {
    Json json = json_event(table.at(conflict.event));
    json["kind"] = std::string(to_string(conflict.kind));
    json["message"] = conflict.message;
    conflicts.push_back(std::move(json));
  }
  return {{"events", std::move(events)}, {"conflicts", std::move(conflicts)}};
}

std::string pairs_csv(const Source& source, std::span<const PairResult> pairs,
                      const EventTable& table) {
  std::vector<Column> columns;
  for (const char* title :
       {"backend", "chip", "core", "snippet", "status", "id", "name", "verdict", "real", "fake",
        "delta", "low", "high", "counters", "samples", "exact", "error"}) {
    columns.push_back({title});
  }
  Table csv(with_code_columns(columns));
  for (const PairResult& pair : pairs) {
    const std::vector<std::string> start = {source.backend, source.chip, source.core, pair.name,
                                            pair.failure ? "error" : "ok"};
    if (pair.findings.empty()) {
      std::vector<std::string> row = start;
      row.resize(columns.size());
      if (pair.failure) row.back() = pair.failure->describe();
      csv.add(std::move(row), code_cells(pair.entry));
    }
    for (const Finding& finding : pair.findings) {
      std::vector<std::string> row = start;
      row.insert(row.end(),
                 {to_string(finding.event), table.at(finding.event).marked_name(),
                  std::string(to_string(finding.verdict)), csv_number(finding.real.value),
                  csv_number(finding.fake.value), csv_number(finding.delta.value),
                  has_interval(finding.delta) ? csv_number(finding.delta.interval.low) : "",
                  has_interval(finding.delta) ? csv_number(finding.delta.interval.high) : "",
                  counters_csv_cell(finding.counters), std::to_string(finding.samples),
                  finding.exact ? (*finding.exact ? "true" : "false") : ""});
      csv.add(std::move(row), code_cells(pair.entry));
    }
  }
  return csv.csv();
}

}  // namespace m1pmu
