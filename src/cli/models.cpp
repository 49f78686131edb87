#include "cli/models.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "analysis/model/fit.h"
#include "cli/map_folder.h"
#include "cli/recordings.h"
#include "model/file.h"

namespace m1pmu {
namespace {

bool names_built_in_core(const std::filesystem::path& path) {
  std::error_code absent;
  return !exists(path, absent) && std::ranges::count(built_in_core_names(), path.string()) != 0;
}

// A pipe can be read only once, so only an ordinary file is looked into.
bool holds_model(const std::filesystem::path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent) || file_size(path) > kModelFileBytes) return false;
  try {
    return looks_like_model(read_text(path, kModelFileBytes));
  } catch (const Error&) {
    return false;  // the code that reads it next reports the error
  }
}

// Each line of a recording is a JSON object, and no model file has a brace so near its start.
bool holds_recording(const std::filesystem::path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent) || holds_model(path)) return false;
  std::string start(16, ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start.find('{') != std::string::npos;
}

CoreModel model_of_recording(const std::filesystem::path& path, const CommonOptions& options,
                             Console& console, const std::optional<std::string>& base) {
  const std::optional<CoreModel> start = base ? std::optional(built_in_core(*base)) : std::nullopt;
  const Recording recording = load_recording(path, options, console);
  try {
    return fit_and_report(recording, load_events_of(recording, options), start ? &*start : nullptr,
                          console);
  } catch (const Error& error) {
    Failure failure = error.failure();
    if (failure.file.empty()) failure.file = path;
    throw Error(failure);
  }
}

CoreModel find_model(const std::filesystem::path& path, const CommonOptions& options,
                     Console& console, const std::optional<std::string>& base) {
  std::error_code absent;
  if (is_directory(path, absent)) {
    if (!base && exists(path / kMapModelName))
      return find_model(path / kMapModelName, options, console, {});
    if (exists(path / kMapRecordingName)) {
      return model_of_recording(path / kMapRecordingName, options, console, base);
    }
    throw Error(
        ErrorKind::Usage,
        fmt::format(
            "this folder is no map: it has neither {} nor {}. `m1pmu map -o FOLDER` makes one",
            kMapModelName, kMapRecordingName),
        path);
  }
  if (holds_recording(path)) return model_of_recording(path, options, console, base);
  if (base) {
    throw Error(ErrorKind::Usage,
                "a model names its base in its line `core`; --base is for a recording", path);
  }
  if (names_built_in_core(path)) return built_in_core(path.string());
  if (!exists(path, absent) && !path.has_parent_path() && !path.has_extension()) {
    throw Error(ErrorKind::Usage,
                "there is no such file, folder or built-in core." +
                    did_you_mean(path.string(), built_in_core_names()),
                path);
  }
  if (is_regular_file(path, absent) && file_size(path) > kModelFileBytes) {
    throw Error(ErrorKind::Limit,
                fmt::format("this is no recording, and a model file has at most {}",
                            format_bytes(kModelFileBytes)),
                path);
  }
  return parse_model(read_text(path, kModelFileBytes), path);
}

}  // namespace

CoreModel fit_and_report(const Recording& recording, const EventTable& events,
                         const CoreModel* base, Console& console) {
  ModelFit fit = fit_model(recording, events, base);
  if (!fit.unexplained.empty()) {
    console.note(fmt::format("the model does not reproduce the readings of {} of {}: {}",
                             fit.unexplained.size(), count_of(fit.forms, "form"),
                             first_few(each_of(fit.unexplained, quote))));
  }
  if (!fit.unexplained_fusion.empty()) {
    console.note("the model does not reproduce what the tests of fusion found of " +
                 first_few(each_of(fit.unexplained_fusion, quote)));
  }
  return std::move(fit.model);
}

bool names_model(const std::filesystem::path& path) {
  std::error_code absent;
  return names_built_in_core(path) || holds_model(path) ||
         (is_directory(path, absent) &&
          (exists(path / kMapModelName) || exists(path / kMapRecordingName)));
}

CoreModel load_model(const std::filesystem::path& path, const CommonOptions& options,
                     Console& console, const std::optional<std::string>& base) {
  CoreModel model = find_model(path, options, console, base);
  model.file = path;
  if (options.backend.core.value_or(model.type) != model.type) {
    throw Error(ErrorKind::Usage,
                fmt::format("this is a model of the {} core, not of the {} core; map that one too, "
                            "or leave out --core",
                            to_string(model.type), to_string(*options.backend.core)),
                path);
  }
  return model;
}

}  // namespace m1pmu
