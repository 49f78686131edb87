#pragma once

#include <filesystem>
#include <vector>

#include "analysis/rules/explain.h"
#include "cli/common.h"

// What the commands that read recordings share.
namespace m1pmu {

// Reads a file, shows its warnings, and keeps the parts that --chip, --core, --backend, --scramble
// and --part allow. Throws Recording if there are none.
std::vector<Recording> load_parts(const std::filesystem::path& path, const CommonOptions& options,
                                  Console& console);
// One of those parts. A performance core is preferred, and a warning says if there were several.
Recording load_recording(const std::filesystem::path& path, const CommonOptions& options,
                         Console& console);

// The events of the recording's chip. For the recording of a map, they have the names that it
// found.
EventTable load_events_of(const Recording& recording, const CommonOptions& options);

bool holds_only_profiles(const Recording& recording);
// For commands that learn about events from measurements. Throws Recording.
void refuse_profiles(const Recording& recording, const std::filesystem::path& path);

Explanations explain_with_progress(const Recording& recording, Console& console);

}  // namespace m1pmu
