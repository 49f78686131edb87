#pragma once

#include <filesystem>
#include <vector>

#include "import/readings/readings.h"

namespace m1pmu {

// Whether `perf record` wrote this file, or with --threads this folder.
bool is_perf_data(const std::filesystem::path& path);

// A profile for each type of core that has samples, the busiest first. `binaries` are programs and
// libraries that have moved since. Throws Recording, and Access if there is no perf.
ImportedReadings import_perf_data(const std::filesystem::path& path,
                                  const std::vector<std::filesystem::path>& binaries,
                                  const ImportOptions& options);

}  // namespace m1pmu
