#include "render/atlas/event_data.h"

#include <algorithm>

#include "render/events/explain.h"

namespace m1pmu {
namespace {

// This keeps the page of a large recording quick to open.
constexpr std::size_t kAtlasSamplesPerSeries = 16;

Json atlas_counters(std::optional<CounterMask> mask) { return mask ? Json(mask->list()) : Json(); }

Json atlas_series(const Counts& counts, EventId event) {
  Json list = Json::array();
  for (const Series& series : counts.series) {
    if (series.event != event) continue;
    Samples shown = series.samples;
    shown.resize(std::min(shown.size(), kAtlasSamplesPerSeries));
    list.push_back({{"counter", series.counter ? Json(*series.counter) : Json()},
                    {"runs", series.samples.size()},
                    {"samples", shown}});
  }
  return list;
}

Json atlas_samples(const CatalogueEntry& entry) {
  Json list = Json::array();
  for (const Located& one : entry.examples) {
    list.push_back({{"measurement", one.measurement->name},
                    {"repetitions", json_number(one.measurement->repetitions)},
                    {"series", atlas_series(one.measurement->counts, entry.event.id)}});
  }
  return list;
}

Json atlas_moves(const std::vector<Move>& moves) {
  Json list = Json::array();
  for (const Move& move : moves) {
    list.push_back({{"snippet", move.pair->name},
                    {"verdict", to_string(move.finding->verdict)},
                    {"real", json_number(move.finding->real.value)},
                    {"fake", json_number(move.finding->fake.value)}});
  }
  return list;
}

Json atlas_identity(const Identification& found, EventId id) {
  const IdentifiedEvent* event = found.find(id);
  if (event == nullptr) return {};
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"name", or_null(event->name)},
          {"standing", to_string(event->standing())},
          {"candidates", event->candidates},
          {"untested", event->untested.size()},
          {"twin", event->twin ? Json(to_string(*event->twin)) : Json()},
          {"meaning", or_null(event->meaning)},
          {"evidence", event->evidence}};
}

// Counters that disagree with each other are a conflict, but they do not contradict the table.
void add_atlas_conflicts(Json& json, const CatalogueEntry& entry, const AtlasPart& part) {
  std::vector<std::string> contradictions;
  std::vector<std::string> conflicts;
  for (const TableCheck& check : part.table_checks) {
    if (check.id != entry.event.id || check.verdict != TableCheck::Verdict::Disagrees) continue;
    contradictions.push_back(check.detail);
    conflicts.push_back(check.detail);
  }
  for (const Conflict& conflict : entry.conflicts) {
    if (conflict.kind != ConflictKind::Counters && !entry.event.name_inferred) {
      contradictions.push_back(conflict.message);
    }
    conflicts.push_back(conflict.message);
  }
  json["contradictions"] = contradictions;
  json["conflicts"] = conflicts;
}

Json atlas_event(const CatalogueEntry& entry, const AtlasPart& part) {
  const Event& event = entry.event;
  Json json = json_of(explanation_row(entry.explanation, part.table));
  if (event.name_inferred) json["name"] = event.marked_name();
  json["description"] = event.description;
  json["guess"] = event.guess;
  json["measured"] = entry.measured;
  json["counted"] = entry.counted;
  json["measured_counters"] = atlas_counters(entry.measured_counters);
  json["listed_counters"] = event.counters_known ? atlas_counters(event.counters) : Json();
  json["counters_assumed"] = event.counters_assumed;
  json["fixed_counter"] = event.fixed_counter ? Json(*event.fixed_counter) : Json();
  json["identity"] = atlas_identity(part.identification, event.id);
  add_atlas_conflicts(json, entry, part);
  json["moves"] = atlas_moves(entry.moves);
  json["samples"] = atlas_samples(entry);
  return json;
}

}  // namespace

void add_atlas_events(Json& json, const AtlasPart& part) {
  Json& events = json["events"] = Json::array();
  for (const CatalogueEntry& entry : part.catalogue) events.push_back(atlas_event(entry, part));
  Json& named_from = json["named_from"] = Json::array();
  for (const NameSource& one : part.named_from) {
    named_from.push_back({{"file", one.file}, {"credit", one.credit}, {"part", one.part}});
  }
  json["has_table"] = !part.table_checks.empty();
}

}  // namespace m1pmu
