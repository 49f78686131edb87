#include "cli/write_atlas.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/identify/parts.h"
#include "base/limits.h"
#include "cli/atlas_comparisons.h"
#include "cli/models.h"
#include "cli/outputs.h"
#include "cli/recordings.h"

namespace m1pmu {
namespace {

// Events are identified from all the recordings of one core together, since each may have tests
// that the others lack.
void identify_atlas_parts(std::vector<AtlasPart>& parts) {
  for (AtlasPart& first : parts) {
    if (!first.named_from.empty()) continue;
    std::vector<AtlasPart*> group;
    std::vector<NameSource> sources;
    CoreParts joined;
    for (AtlasPart& part : parts) {
      if (parts_like({part.recording, 1}, first.recording->source).empty()) continue;
      group.push_back(&part);
      sources.push_back({part.file, part.recording->source.credit,
                         static_cast<std::size_t>(&part - parts.data())});
      joined.push_back(part.recording);
    }
    const Identification found = identify(joined);
    for (AtlasPart* part : group) {
      part->identification = found;
      part->named_from = sources;
    }
  }
}

// An id that counted only in another recording of this core is listed here too, with its name.
void add_identified_events(AtlasPart& part) {
  for (const IdentifiedEvent& one : part.identification.events) {
    const auto place = std::ranges::lower_bound(part.catalogue, one.id, std::less(),
                                                [](const auto& entry) { return entry.event.id; });
    if (place != part.catalogue.end() && place->event.id == one.id) continue;
    part.catalogue.insert(
        place, {.event = part.table.at(one.id), .explanation = part.explanations.of(one.id)});
  }
}

void analyze_atlas_part(AtlasPart& part, Console& console) {
  const Recording& recording = *part.recording;
  part.table_checks = check_table(part.identification, part.table);
  add_inferred_names(names_alone(part.identification), part.table);
  part.results = analyze_recording(recording, part.table);
  // An instruction that the core lacks is shown in the table, and must not count as a failed
  // snippet.
  std::erase_if(part.results.measured,
                [](const MeasureResult& one) { return one.entry->is<FormEntry>(); });
  for (const std::string& warning : part.results.warnings) console.warning(warning);
  part.explanations = explain_with_progress(recording, console);
  part.catalogue = catalogue_events(recording, part.results.pairs, part.explanations, part.table);
  add_identified_events(part);
  part.heat_maps = heat_maps(recording, part.results.pairs);
  part.instructions = analyze_instructions(recording, part.table);
  part.fusion = analyze_fusion(recording, part.table);
}

// Every map's recording has the same name, so where names clash, the last folder tells them apart.
std::filesystem::path atlas_file_name(const std::filesystem::path& path,
                                      std::span<const std::filesystem::path> all) {
  const bool clashes = std::ranges::any_of(all, [&](const std::filesystem::path& other) {
    return other != path && other.filename() == path.filename();
  });
  return clashes ? path.parent_path().filename() / path.filename() : path.filename();
}

CoreModel load_atlas_model(const std::filesystem::path& path, CommonOptions options,
                           Console& console) {
  // --core picks among the cores of a recording, and a model that was named is wanted as it is.
  if (names_model(path)) options.backend.core.reset();
  CoreModel model = load_model(path, options, console);
  // An atlas is made to be published, so it names no folder above the model's own.
  std::error_code absent;
  model.file = exists(path, absent) ? canonical(path, absent).filename().string() : "";
  return model;
}

// Recordings are worth a page without the comparisons, but models are shown nowhere else.
void check_compared_sides(std::size_t parts, std::size_t models, Console& console) {
  if (parts + models <= limits::kComparedSides) return;
  const std::string excess =
      fmt::format("an atlas compares up to {} recorded cores and models, and this one has {}",
                  limits::kComparedSides, parts + models);
  if (models > 0) throw Error(ErrorKind::Usage, excess + "; name fewer");
  console.warning(excess + ", so it has no Compare view");
}

}  // namespace

void analyze_atlas_parts(std::vector<AtlasPart>& parts, Console& console) {
  identify_atlas_parts(parts);
  for (AtlasPart& part : parts) analyze_atlas_part(part, console);
}

ExitStatus write_atlas(const AtlasInputs& inputs, const std::filesystem::path& page,
                       const CommonOptions& options, Console& console) {
  std::vector<Recording> loaded;  // the parts point into it
  std::vector<std::filesystem::path> files;
  std::vector<Source> sources;
  for (const std::filesystem::path& path : inputs.recordings) {
    for (Recording& part : load_parts(path, options, console)) {
      files.push_back(atlas_file_name(path, inputs.recordings));
      sources.push_back(part.source);
      loaded.push_back(std::move(part));
    }
  }
  check_compared_sides(loaded.size(), inputs.models.size(), console);
  std::vector<AtlasPart> parts;
  parts.reserve(loaded.size());
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    parts.push_back({files[i], &loaded[i], load_events(sources[i], options, sources)});
  }
  const std::vector<CoreModel> models = each_of(
      inputs.models, [&](const auto& path) { return load_atlas_model(path, options, console); });
  CommonOptions writing;
  writing.batch.output = page;
  writing.batch.force = options.batch.force;
  check_outputs(writing);

  for (const AtlasPart& part : parts) {
    console.note(fmt::format("{}: {}", part.file, describe_source(part.recording->source)));
  }
  analyze_atlas_parts(parts, console);
  const bool any_failure =
      std::ranges::any_of(parts, [](const AtlasPart& part) { return part.results.any_failure(); });
  const std::string text = render_atlas(parts, compare_atlas_sides(parts, models));
  write_file(page, text, if_exists(options));
  console.note(
      fmt::format("wrote {} ({})", page.string(), format_bytes(static_cast<double>(text.size()))));
  if (any_failure)
    console.warning("some snippets or programs had failed; the atlas shows which, and why");
  return any_failure ? ExitStatus::SomeFailed : ExitStatus::Done;
}

}  // namespace m1pmu
