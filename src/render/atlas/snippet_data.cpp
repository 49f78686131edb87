#include "render/atlas/snippet_data.h"

#include <map>

#include "render/annotation/annotation.h"
#include "render/results/code_notes.h"
#include "render/results/data_sheet.h"
#include "render/results/measure.h"

namespace m1pmu {
namespace {

// This keeps the page of a large recording quick to open.
constexpr std::size_t kAtlasSourceBytes = 8192;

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

}  // namespace

void add_atlas_snippets(Json& json, const AtlasPart& part) {
  json["snippets"] = atlas_snippets(*part.recording, part.results);
  json["data_sheet"] = atlas_data_sheet(part.recording->source, part.results);
}

}  // namespace m1pmu
