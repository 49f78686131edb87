#include "render/atlas/snippet_data.h"

#include <algorithm>
#include <map>
#include <set>

#include "render/annotation/annotation.h"
#include "render/atlas/citations.h"
#include "render/results/code_notes.h"
#include "render/results/data_sheet.h"
#include "render/results/measure.h"

namespace m1pmu {
namespace {

// This keeps the page of a large recording quick to open.
constexpr std::size_t kAtlasSourceBytes = 8192;

std::string atlas_source_text(const std::string& text) {
  return text.substr(0, kAtlasSourceBytes) + (text.size() > kAtlasSourceBytes ? "\n[cut]" : "");
}

// Published readings keep no tally, but they have a sample for each run.
std::uint64_t atlas_runs(const Entry& entry) {
  if (entry.tally.runs > 0) return entry.tally.runs;
  std::uint64_t runs = 0;
  for (const Measurement& one : entry.measurements) {
    std::size_t samples = one.counts.cycles.size();
    for (const Series& series : one.counts.series)
      samples = std::max(samples, series.samples.size());
    runs += samples;
  }
  return runs;
}

// Where each is in the page. The rows of instructions list their own tests.
Json atlas_cited(const std::vector<Located>& cited) {
  Json places = Json::object();
  for (const auto& [entry, one] : cited) {
    if (entry->is<FormEntry>()) {
      if (one->name != entry->name) places[one->name] = {{"entry", entry->name}};
    } else if (one->name != entry->name) {
      places[one->name] = {{"entry", entry->name},
                           {"title", one->title},
                           {"text", atlas_source_text(one->text)},
                           {"repetitions", json_number(one->repetitions)}};
    }
  }
  return places;
}

// Instructions, programs and profiles have views of their own. The tool's own controls and blockers
// are listed only if some evidence comes from them.
Json atlas_snippets(const Recording& recording, const Results& results,
                    const std::vector<Located>& cited) {
  std::map<const Entry*, std::string> printed;
  std::map<const Entry*, std::string> annotated;
  for (const MeasureResult& one : results.measured) {
    if (!one.entry->failure) printed[one.entry] = measure_text(one);
    if (one.diagnosis) annotated[one.entry] = annotation_text(*one.diagnosis, *one.entry);
  }
  Json list = Json::array();
  for (const Entry& entry : recording.entries) {
    if (entry.is<SurveyEntry, ProgramEntry, FormEntry, FusionEntry, ProfileEntry>()) continue;
    if (entry.is<ControlEntry, BlockersEntry>() &&
        std::ranges::count(cited, &entry, &Located::entry) == 0) {
      continue;
    }
    list.push_back({{"name", entry.name},
                    {"kind", name_of(entry.kind)},
                    {"text", atlas_source_text(entry.text)},
                    {"result", printed[&entry]},
                    {"annotation", annotated[&entry]},
                    {"ran", code_notes_text(&entry)},
                    {"runs", atlas_runs(entry)},
                    {"dropped", entry.tally.dropped},
                    {"error", entry.failure ? Json(entry.failure->message) : Json()}});
  }
  return list;
}

Json atlas_data_sheet(const Source& source, const Results& results) {
  Json list = Json::array();
  std::set<const ScanResult*> used;
  for (const DataSheetLine& line : data_sheet_lines(source, results.scans)) {
    const auto& known = structures();
    const Structure& structure = *std::ranges::find(known, line.probe, &Structure::probe);
    // A probe that was scanned twice has two lines, in the order of the scans.
    const auto scan = std::ranges::find_if(results.scans, [&](const ScanResult& one) {
      return one.name == line.probe && used.insert(&one).second;
    });
    const auto published = published_size(structure, source.core);
    list.push_back({{"probe", line.probe},
                    {"value", json_number(read_probe(structure, *scan).value)},
                    {"published_value", published ? Json(*published) : Json()},
                    {"unit", structure.unit()},
                    {"structure", line.structure},
                    {"size", line.size},
                    {"between", line.between},
                    {"several_knees", line.several_knees},
                    {"published", line.published},
                    {"publisher", line.publisher}});
  }
  return list;
}

}  // namespace

void add_atlas_snippets(Json& json, const AtlasPart& part) {
  const std::vector<Located> cited = cited_measurements(part);
  json["cited"] = atlas_cited(cited);
  json["snippets"] = atlas_snippets(*part.recording, part.results, cited);
  json["data_sheet"] = atlas_data_sheet(part.recording->source, part.results);
}

}  // namespace m1pmu
