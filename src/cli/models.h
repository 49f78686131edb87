// Finds the model that a path stands for.
#pragma once

#include <filesystem>

#include "cli/common.h"
#include "model/core_model.h"

namespace m1pmu {

// fit_model(), with a note on the readings that the model does not reproduce.
CoreModel fit_and_report(const Recording& recording, const EventTable& events,
                         const CoreModel* base, Console& console);

// Whether it is a model file, a map's folder or the name of a built-in core.
bool names_model(const std::filesystem::path& path);

// The model of one of those, or of a recording, where `options` pick the core. `base` names the
// built-in core that gives what the recording did not measure.
CoreModel load_model(const std::filesystem::path& path, const CommonOptions& options,
                     Console& console, const std::optional<std::string>& base = {});

}  // namespace m1pmu
