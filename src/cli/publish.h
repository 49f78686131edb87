#pragma once

#include <filesystem>
#include <span>

#include "analysis/explain.h"
#include "cli/common.h"

// What `explain`, `report` and `export` share.
namespace m1pmu {

// Throws before the long search if -o may not be written, or would replace one of the recordings.
void check_published_file(std::span<const std::filesystem::path> recordings,
                          const CommonOptions& options);

Explanations explain_with_progress(const Recording& recording, Console& console);

}  // namespace m1pmu
