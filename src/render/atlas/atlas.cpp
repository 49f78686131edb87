#include "render/atlas/atlas.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/embedded.h"
#include "base/text.h"
#include "render/atlas/comparison_data.h"
#include "render/atlas/event_data.h"
#include "render/atlas/instruction_data.h"
#include "render/atlas/profile_data.h"
#include "render/atlas/snippet_data.h"
#include "render/format/markup.h"
#include "render/metrics/metrics.h"
#include "render/results/results.h"
#include "render/results/scan.h"
#include "render/results/stat_figures.h"

namespace m1pmu {
namespace {

constexpr double kHeatStepsPerCount = 1000;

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
    list.push_back(
        {{"name", about.name},
         {"mean", scale(metric->mean)},
         {"range", fmt::format("{} … {}", scale(metric->min), scale(metric->max))},
         {"unit", metric_unit_name(about.unit)},
         {"unscaled",
          {json_number(metric->mean), json_number(metric->min), json_number(metric->max)}},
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
  Json maps = Json::array();
  for (const HeatMap& map : part.heat_maps) maps.push_back(atlas_heat_map(map));
  Json json = {{"file", part.file},
               {"core_type", atlas_core_type(recording.source)},
               {"commands", atlas_commands(part.results)},
               {"command_setting",
                part.results.programs ? describe_setting(part.results.programs->setting) : ""},
               {"source", std::move(source)},
               {"entries", recording.entries.size()},
               {"measurements", part.explanations.measurements},
               {"mnemonics", part.explanations.mnemonics},
               {"warnings", part.results.warnings},
               {"maps", std::move(maps)},
               {"plots", atlas_plots(recording.source, part.results)}};
  json["profiles"] = each_of(part.results.profiles, [&](const ProfileResult& one) {
    return atlas_profile(one, part.table);
  });
  add_atlas_events(json, part);
  add_atlas_snippets(json, part);
  add_atlas_instructions(json, part);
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

std::string render_atlas(std::span<const AtlasPart> parts, const AtlasComparisons& comparisons) {
  std::map<std::string, std::string> values;
  for (const EmbeddedFile& file : embedded_atlas_assets()) {
    values.emplace(file.path, file.text);
  }
  Json data = {{"version", M1PMU_VERSION},
               {"parts", each_of(parts, atlas_part)},
               {"comparisons", atlas_comparisons(parts, comparisons)}};
  std::vector<std::string> summaries =
      each_of(parts, [](const AtlasPart& part) { return describe_source(part.recording->source); });
  for (const AtlasSide& side : comparisons.sides) {
    if (side.model != nullptr) summaries.push_back(model_summary(*side.model));
  }
  for (const std::string& summary : summaries) {
    values["sources"] += fmt::format("<li>{}</li>", escape_markup(summary));
  }
  // A preview of a link runs no script, so these are in the page itself.
  values["summary"] = escape_markup(summaries.front());
  if (parts.empty()) {
    values["title"] = "models";
    // The scripts always have a current part, so a page of models alone gets an empty one.
    const Recording nothing;
    data["empty_part"] = atlas_part({"", &nothing, EventTable(unknown_chip())});
  } else {
    const Source& first = parts.front().recording->source;
    values["title"] = escape_markup(printable(
        fmt::format("{}{} {}", first.simulated() ? "SIMULATED " : "", first.chip, first.core)));
  }
  values["data"] = json_for_script(std::move(data));
  return fill_page(values.at("page.html"), values);
}

}  // namespace m1pmu
