#include "render/atlas.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/catalogue.h"
#include "analysis/heat_map.h"
#include "base/embedded.h"
#include "base/text.h"
#include "render/explain.h"
#include "render/markup.h"
#include "render/scan.h"
#include "render/timeline.h"

namespace m1pmu {
namespace {

// These keep the page of a large recording quick to open.
constexpr std::size_t kAtlasSamplesPerSeries = 16;
constexpr std::size_t kAtlasSourceBytes = 8192;
constexpr double kHeatStepsPerCount = 1000;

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

Json atlas_samples(const CatalogueEntry& entry, const Recording& recording) {
  Json list = Json::array();
  for (const Located& one : telling_measurements(entry, recording)) {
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

Json atlas_event(const CatalogueEntry& entry, const AtlasPart& part) {
  const Event& event = entry.event;
  Json json = json_explanation(entry.explanation, part.table);
  json["description"] = event.description;
  json["guess"] = event.guess;
  json["measured"] = entry.measured;
  json["counted"] = entry.counted;
  json["measured_counters"] = atlas_counters(entry.measured_counters);
  json["listed_counters"] = event.counters_known ? atlas_counters(event.counters) : Json();
  json["counters_assumed"] = event.counters_assumed;
  json["fixed_counter"] = event.fixed_counter ? Json(*event.fixed_counter) : Json();
  json["conflicts"] = Json::array();
  for (const Conflict& conflict : entry.conflicts) json["conflicts"].push_back(conflict.message);
  json["moves"] = atlas_moves(entry.moves);
  json["samples"] = atlas_samples(entry, *part.recording);
  return json;
}

std::string_view heat_axis_name(HeatMap::Axis axis) {
  if (axis == HeatMap::Axis::Pairs) return "pairs";
  return axis == HeatMap::Axis::Classes ? "classes" : "tests";
}

Json atlas_heat_map(const HeatMap& map) {
  Json columns = Json::array();
  for (const HeatMap::Column& column : map.columns) {
    columns.push_back({{"name", column.name}, {"members", column.members}});
  }
  Json rows = Json::object();
  for (const auto& [event, row] : map.rows) {
    Json& cells = rows[to_string(event)] = Json::array();
    for (const std::optional<double> cell : row) {
      cells.push_back(cell ? Json(std::round(*cell * kHeatStepsPerCount) / kHeatStepsPerCount)
                           : Json());
    }
  }
  return {{"axis", heat_axis_name(map.axis)},
          {"columns", std::move(columns)},
          {"rows", std::move(rows)}};
}

// Imported pages are left out: they are thousands, and the evidence quotes their code.
Json atlas_snippets(const Recording& recording) {
  Json list = Json::array();
  for (const Entry& entry : recording.entries) {
    if (entry.kind == EntryKind::Survey || entry.kind == EntryKind::Control) continue;
    if (!entry.family.empty() && !entry.failure) continue;
    const bool cut = entry.text.size() > kAtlasSourceBytes;
    list.push_back({{"name", entry.name},
                    {"kind", to_string(entry.kind)},
                    {"text", entry.text.substr(0, kAtlasSourceBytes) + (cut ? "\n[cut]" : "")},
                    {"runs", entry.runs},
                    {"dropped", entry.dropped},
                    {"error", entry.failure ? Json(entry.failure->message) : Json()}});
  }
  return list;
}

Json atlas_plots(const Source& source, const Findings& findings) {
  Json list = Json::array();
  const auto add = [&](const std::string& name, const Plot& plot) {
    list.push_back({{"name", name}, {"svg", plot_svg(plot)}});
  };
  for (const ScanResult& scan : findings.scans) {
    if (!scan.failure) add(scan.name, scan_plot(source, scan));
  }
  for (const TimelineResult& timeline : findings.timelines) {
    if (!timeline.failure) add(timeline.name, timeline_plot(source, timeline));
  }
  return list;
}

Json atlas_part(const AtlasPart& part) {
  const Recording& recording = *part.recording;
  const std::vector<PairResult>& pairs = part.findings.pairs;
  Json source = json_source(recording.source);
  source["summary"] = describe_source(recording.source);
  source["seed"] = std::to_string(recording.source.seed);  // too wide for a JavaScript number
  source["machine"] = recording.source.machine;
  Json events = Json::array();
  for (const auto& entry : catalogue_events(recording, pairs, part.explanations, part.table)) {
    events.push_back(atlas_event(entry, part));
  }
  Json maps = Json::array();
  for (const HeatMap& map : heat_maps(recording, pairs)) maps.push_back(atlas_heat_map(map));
  return {{"file", part.file},
          {"source", std::move(source)},
          {"entries", recording.entries.size()},
          {"measurements", part.explanations.measurements},
          {"mnemonics", part.explanations.mnemonics},
          {"warnings", part.findings.warnings},
          {"events", std::move(events)},
          {"maps", std::move(maps)},
          {"snippets", atlas_snippets(recording)},
          {"plots", atlas_plots(recording.source, part.findings)}};
}

void make_strings_printable(Json& json) {
  if (json.is_string()) json = printable_lines(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& child : json) make_strings_printable(child);
}

// With no '<' in it, nothing in the data can end its <script> element.
std::string json_for_script(Json data) {
  make_strings_printable(data);
  std::string text;
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

// Replaces each {{name}} in one pass, so that no value is searched for further names.
std::string fill_page(std::string_view page, const std::map<std::string, std::string>& values) {
  constexpr std::string_view kOpen = "{{";
  constexpr std::string_view kClose = "}}";
  std::string text;
  for (auto open = page.find(kOpen); open != std::string_view::npos; open = page.find(kOpen)) {
    text += page.substr(0, open);
    page.remove_prefix(open + kOpen.size());
    const std::size_t close = page.find(kClose);
    text += values.at(std::string(page.substr(0, close)));
    page.remove_prefix(close + kClose.size());
  }
  return text.append(page);
}

}  // namespace

std::string render_atlas(std::span<const AtlasPart> parts) {
  std::map<std::string, std::string> values;
  for (const EmbeddedFile& file : embedded_atlas_assets()) {
    values.emplace(file.path, file.text);
  }
  Json list = Json::array();
  for (const AtlasPart& part : parts) {
    list.push_back(atlas_part(part));
    values["sources"] +=
        fmt::format("<li>{}</li>", escape_markup(describe_source(part.recording->source)));
  }
  values["data"] = json_for_script({{"version", M1PMU_VERSION}, {"parts", std::move(list)}});
  return fill_page(values.at("page.html"), values);
}

}  // namespace m1pmu
