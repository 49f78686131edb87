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

// A piece is a string, an id, or a measurement with the part that has it.
Json atlas_evidence(const std::vector<NameEvidence>& sentences, const AtlasPart& part) {
  Json list = Json::array();
  for (const NameEvidence& sentence : sentences) {
    Json pieces = Json::array();
    for (const NameEvidence::Piece& piece : sentence.pieces) {
      if (piece.measured_in) {
        pieces.push_back(
            {{"measurement", piece.text}, {"part", part.named_from.at(*piece.measured_in).part}});
      } else {
        pieces.push_back(piece.is_id ? Json{{"event", piece.text}} : Json(piece.text));
      }
    }
    Json parts = Json::array();
    for (const std::size_t at : sentence.recordings) parts.push_back(part.named_from.at(at).part);
    list.push_back({{"pieces", std::move(pieces)}, {"parts", std::move(parts)}});
  }
  return list;
}

Json atlas_ids(const std::vector<EventId>& ids) {
  Json list = Json::array();
  for (const EventId id : ids) list.push_back(to_string(id));
  return list;
}

Json atlas_identity(const AtlasPart& part, EventId id) {
  const IdentifiedEvent* event = part.identification.find(id);
  if (event == nullptr) return {};
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json checks = Json::object();
  for (const auto& [name, tried] : event->checks_as) checks[name] = atlas_evidence(tried, part);
  return {{"name", or_null(event->name)},
          {"standing", to_string(event->standing())},
          {"candidates", event->candidates},
          {"untested", event->untested.size()},
          {"twin", event->twin ? Json(to_string(*event->twin)) : Json()},
          {"meaning", or_null(event->meaning)},
          {"evidence", atlas_evidence(event->evidence, part)},
          {"checks_as", std::move(checks)}};
}

// Counters that disagree with each other are a conflict, but they do not contradict the table.
void add_atlas_conflicts(Json& json, const CatalogueEntry& entry, const AtlasPart& part) {
  std::vector<std::string> contradictions;
  std::vector<std::string> conflicts;
  std::vector<EventId> ids;
  std::vector<std::string> pairs;
  for (const TableCheck& check : part.table_checks) {
    if (check.id != entry.event.id || check.verdict != TableCheck::Verdict::Disagrees) continue;
    contradictions.push_back(check.detail);
    conflicts.push_back(check.detail);
    ids.insert(ids.end(), check.points_to.begin(), check.points_to.end());
  }
  for (const Conflict& conflict : entry.conflicts) {
    if (conflict.kind != ConflictKind::Counters && !entry.event.name_inferred) {
      contradictions.push_back(conflict.message);
    }
    conflicts.push_back(conflict.message);
    if (conflict.whole) ids.push_back(*conflict.whole);
    if (!conflict.pair.empty()) pairs.push_back(conflict.pair);
  }
  json["contradictions"] = contradictions;
  json["conflicts"] = conflicts;
  if (!conflicts.empty()) json["in_conflicts"] = {{"ids", atlas_ids(ids)}, {"pairs", pairs}};
}

Json atlas_event(const CatalogueEntry& entry, const AtlasPart& part) {
  const Event& event = entry.event;
  Json json = json_of(explanation_row(entry.explanation, part.table));
  if (event.name_inferred) json["name"] = event.marked_name();
  json["description"] = event.description;
  json["best_try_uses"] = atlas_ids(entry.explanation.best_try_uses);
  json["guess"] = event.guess;
  json["measured"] = entry.measured;
  json["counted"] = entry.counted;
  json["measured_counters"] = atlas_counters(entry.measured_counters);
  json["listed_counters"] = event.counters_known ? atlas_counters(event.counters) : Json();
  json["counters_assumed"] = event.counters_assumed;
  json["fixed_counter"] = event.fixed_counter ? Json(*event.fixed_counter) : Json();
  json["identity"] = atlas_identity(part, event.id);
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
  Json& open = json["open_names"] = Json::array();
  for (const OpenName& one : part.identification.open) {
    open.push_back({{"name", one.name},
                    {"ids", atlas_ids(one.ids)},
                    {"untested", atlas_ids(one.untested)},
                    {"decide", one.decide}});
  }
  json["has_table"] = !part.table_checks.empty();
}

}  // namespace m1pmu
