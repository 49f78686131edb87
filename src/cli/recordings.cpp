#include "cli/recordings.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/overview/own_names.h"
#include "analysis/overview/run_warnings.h"
#include "model/provenance.h"
#include "recording/file.h"

namespace m1pmu {
namespace {

// "1: m1 firestorm (sim, scramble 11), 2: ..."
std::string describe_parts(const std::vector<Recording>& parts) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Source& source = parts[i].source;
    text += fmt::format("{}{}: {} {} ({}", i == 0 ? "" : ", ", i + 1, source.chip, source.core,
                        source.backend);
    for (const char* key : kChipIdentityKeys) {
      if (source.machine.contains(key)) text += fmt::format(", {} {}", key, source.machine.at(key));
    }
    if (const auto model = model_used(source.machine); model && !model->file.empty()) {
      text += ", model " + model->file;
    }
    text += ')';
  }
  return text;
}

bool fits_options(const Source& source, const CommonOptions& options) {
  const BackendOptions& wanted = options.backend;
  const auto scramble = source.machine.find("scramble");  // such as "11 of m1"
  return (!wanted.chip || source.chip == *wanted.chip) &&
         (!wanted.core || core_type_of(source.core) == wanted.core) &&
         (!options.recorded_backend || source.backend == *options.recorded_backend) &&
         (!wanted.scramble ||
          (scramble != source.machine.end() &&
           scramble->second.starts_with(fmt::format("{} of ", *wanted.scramble))));
}

// Whether it is an import of counts or a profile, as opposed to a set of published readings. Those
// list no events, and are known to cover both cores, so they need no note about the other core.
bool lists_imported_events(const Recording& part) {
  return part.source.imported() && !part.entries.empty() &&
         !asked_for(part.entries.front().kind).events.empty();
}

struct PickedParts {
  std::vector<Recording> parts;
  std::string all_described;
};

PickedParts pick_parts(const std::filesystem::path& path, const CommonOptions& options,
                       Console& console) {
  RecordingFile file = read_recording(path);
  for (const std::string& warning : file.warnings) console.warning(warning);
  PickedParts picked{{}, describe_parts(file.parts)};
  for (std::size_t i = 0; i < file.parts.size(); ++i) {
    if (options.part.value_or(i + 1) != i + 1) continue;
    if (fits_options(file.parts[i].source, options))
      picked.parts.push_back(std::move(file.parts[i]));
  }
  if (!picked.parts.empty()) return picked;
  throw Error(ErrorKind::Recording,
              "it has nothing of that --chip, --core, --backend, --scramble or --part; it holds " +
                  picked.all_described,
              path);
}

}  // namespace

std::vector<Recording> load_parts(const std::filesystem::path& path, const CommonOptions& options,
                                  Console& console) {
  std::vector<Recording> parts = pick_parts(path, options, console).parts;
  for (const Recording& part : parts) {
    for (const std::string& warning : run_warnings(part)) console.warning(warning);
  }
  return parts;
}

Recording load_recording(const std::filesystem::path& path, const CommonOptions& options,
                         Console& console) {
  auto [parts, described] = pick_parts(path, options, console);
  // An import with both types of core has the one that ran most first, so show that one. Otherwise
  // prefer the performance core.
  const auto is_of_first_import = [&first = parts.front().source](const Recording& part) {
    return part.source.credit == first.credit && lists_imported_events(part);
  };
  const std::optional<CoreType> shown = std::ranges::count_if(parts, is_of_first_import) > 1
                                            ? core_type_of(parts.front().source.core)
                                            : CoreType::Performance;
  const auto is_other_core = [&](const Recording& part) {
    return core_type_of(part.source.core) != shown;
  };
  if (!std::all_of(parts.begin(), parts.end(), is_other_core)) {
    for (const Recording& part : parts) {
      if (!is_other_core(part) || !lists_imported_events(part)) continue;
      console.note(fmt::format("{} also holds {} of {}, which --core shows", path.string(),
                               count_of(part.entries.size(), "reading"), part.source.core));
    }
    std::erase_if(parts, is_other_core);
  }
  if (parts.size() > 1) {
    console.warning(
        fmt::format("{} holds parts that are never mixed, so only the first that fits the options "
                    "is used; pick another with --part N. They are {}",
                    path.string(), described));
  }
  for (const std::string& warning : run_warnings(parts.front())) console.warning(warning);
  return std::move(parts.front());
}

EventTable load_events_of(const Recording& recording, const CommonOptions& options) {
  EventTable table = load_events(recording.source, options);
  add_names_of_map(recording, table);
  return table;
}

bool holds_only_profiles(const Recording& recording) {
  return !recording.entries.empty() &&
         std::ranges::all_of(recording.entries, &Entry::is<ProfileEntry>);
}

void refuse_profiles(const Recording& recording, const std::filesystem::path& path) {
  if (!holds_only_profiles(recording)) return;
  throw Error(ErrorKind::Recording,
              "it is a profile, which says nothing of what events count; give a sweep or a map. "
              "`analyze`, `diff` and `report` read profiles",
              path);
}

Explanations explain_with_progress(const Recording& recording, Console& console) {
  Explanations found = explain(recording, [&](std::size_t done, std::size_t total) {
    console.progress(done, total, "searching for rules");
  });
  console.clear_progress();
  return found;
}

}  // namespace m1pmu
