#include "render/atlas/atlas.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/instructions/mix.h"
#include "base/embedded.h"
#include "base/text.h"
#include "render/annotation/annotation.h"
#include "render/atlas/instruction_data.h"
#include "render/atlas/profile_data.h"
#include "render/events/explain.h"
#include "render/format/markup.h"
#include "render/metrics/metrics.h"
#include "render/results/code_notes.h"
#include "render/results/data_sheet.h"
#include "render/results/measure.h"
#include "render/results/results.h"
#include "render/results/scan.h"
#include "render/results/stat_figures.h"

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

std::string_view heat_axis_name(HeatMap::Axis axis) {
  if (axis == HeatMap::Axis::Pairs) return "pairs";
  return axis == HeatMap::Axis::Classes ? "classes" : "tests";
}

Json atlas_heat_map(const HeatMap& map) {
  Json columns = Json::array();
  for (const HeatMap::Column& column : map.columns) {
    columns.push_back(
        {{"name", column.name}, {"members", column.members}, {"names", column.names}});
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

// Instructions, programs and profiles have views of their own.
Json atlas_snippets(const Recording& recording, const Results& results) {
  std::map<const Entry*, std::string> printed;
  std::map<const Entry*, std::string> annotated;
  for (const MeasureResult& one : results.measured) {
    if (!one.entry->failure) printed[one.entry] = measure_text(one);
    if (one.diagnosis) annotated[one.entry] = annotation_text(*one.diagnosis, *one.entry);
  }
  Json list = Json::array();
  for (const Entry& entry : recording.entries) {
    if (entry.is<SurveyEntry, ControlEntry, ProgramEntry, FormEntry, BlockersEntry, FusionEntry,
                 ProfileEntry>())
      continue;
    const bool cut = entry.text.size() > kAtlasSourceBytes;
    list.push_back({{"name", entry.name},
                    {"kind", name_of(entry.kind)},
                    {"text", entry.text.substr(0, kAtlasSourceBytes) + (cut ? "\n[cut]" : "")},
                    {"result", printed[&entry]},
                    {"annotation", annotated[&entry]},
                    {"ran", code_notes_text(&entry)},
                    {"runs", entry.tally.runs},
                    {"dropped", entry.tally.dropped},
                    {"error", entry.failure ? Json(entry.failure->message) : Json()}});
  }
  return list;
}

Json atlas_plots(const Source& source, const Results& results) {
  Json list = Json::array();
  std::vector<Plot> plots = results_plots(source, results);
  // A snippet's page shows the plot that has its name.
  for (const ScanResult& scan : results.scans) {
    if (scan.comparison && !scan.failure) plots.push_back(scan_plot(source, scan));
  }
  for (const Plot& plot : plots) {
    list.push_back(
        {{"name", plot.title}, {"svg", plot_svg(plot)}, {"narrow_svg", narrow_plot_svg(plot)}});
  }
  return list;
}

Json atlas_data_sheet(const Source& source, const Results& results) {
  Json list = Json::array();
  for (const DataSheetLine& line : data_sheet_lines(source, results.scans)) {
    list.push_back({{"probe", line.probe},
                    {"structure", line.structure},
                    {"size", line.size},
                    {"between", line.between},
                    {"several_knees", line.several_knees},
                    {"published", line.published},
                    {"publisher", line.publisher}});
  }
  return list;
}

Json atlas_command_metrics(const StatSummary& summary, const CommandSummary& command) {
  Json list = Json::array();
  for (std::size_t i = 0; i < command.metrics.size(); ++i) {
    const Metric& about = summary.metrics[i];
    const std::optional<MetricSummary>& metric = command.metrics[i];
    if (!metric) {
      list.push_back({{"name", about.name}, {"mean", "not counted"}});
      continue;
    }
    const RowScale scale(about.unit, metric->mean);
    list.push_back({{"name", about.name},
                    {"mean", scale(metric->mean)},
                    {"range", fmt::format("{} … {}", scale(metric->min), scale(metric->max))},
                    {"change", stat_delta_text(*metric, scale)}});
  }
  return list;
}

Json atlas_commands(const Results& results) {
  Json list = Json::array();
  if (!results.programs) return list;
  const StatSummary& summary = *results.programs;
  for (const CommandSummary& command : summary.commands) {
    list.push_back(
        {{"command", command.command},
         {"runs", command.runs},
         {"error", command.failure ? Json(command.failure->describe()) : Json()},
         {"reference", command.reference ? reference_title(summary) : ""},
         {"metrics", atlas_command_metrics(summary, command)},
         {"shares", command.report ? metrics_text(*command.report, command.report_before()) : ""}});
  }
  return list;
}

Json atlas_core_type(const Source& source) {
  const std::optional<CoreType> type = core_type_of(source.core);
  if (!type) return {};
  return *type == CoreType::Performance ? "performance" : "efficiency";
}

Json atlas_part(const AtlasPart& part) {
  const Recording& recording = *part.recording;
  Json source = json_source(recording.source);
  source["summary"] = describe_source(recording.source);
  source["seed"] = std::to_string(recording.source.seed);  // too wide for a JavaScript number
  source["machine"] = recording.source.machine;
  Json events = Json::array();
  for (const CatalogueEntry& entry : part.catalogue) events.push_back(atlas_event(entry, part));
  Json maps = Json::array();
  for (const HeatMap& map : part.heat_maps) maps.push_back(atlas_heat_map(map));
  Json named_from = Json::array();
  for (const NameSource& one : part.named_from) {
    named_from.push_back({{"file", one.file}, {"credit", one.credit}});
  }
  Json json = {{"file", part.file},
               {"core_type", atlas_core_type(recording.source)},
               {"named_from", std::move(named_from)},
               {"has_table", !part.table_checks.empty()},
               {"data_sheet", atlas_data_sheet(recording.source, part.results)},
               {"commands", atlas_commands(part.results)},
               {"command_setting",
                part.results.programs ? describe_setting(part.results.programs->setting) : ""},
               {"source", std::move(source)},
               {"entries", recording.entries.size()},
               {"measurements", part.explanations.measurements},
               {"mnemonics", part.explanations.mnemonics},
               {"warnings", part.results.warnings},
               {"events", std::move(events)},
               {"maps", std::move(maps)},
               {"snippets", atlas_snippets(recording, part.results)},
               {"plots", atlas_plots(recording.source, part.results)}};
  json["profiles"] = each_of(part.results.profiles, [&](const ProfileResult& one) {
    return atlas_profile(one, part.table);
  });
  add_atlas_instructions(json, part.instructions);
  add_atlas_fusion(json, part.fusion);
  return json;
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
  // A preview of a link runs no script, so these are in the page itself.
  const Source& first = parts.front().recording->source;
  values["summary"] = escape_markup(describe_source(first));
  values["title"] = escape_markup(printable(
      fmt::format("{}{} {}", first.simulated() ? "SIMULATED " : "", first.chip, first.core)));
  values["data"] = json_for_script({{"version", M1PMU_VERSION}, {"parts", std::move(list)}});
  return fill_page(values.at("page.html"), values);
}

}  // namespace m1pmu
