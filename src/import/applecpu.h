#pragma once

#include <filesystem>

#include "import/readings.h"

namespace m1pmu {

// Adds the pages of a clone, of its measurements/ or of one core's folder, if there are any.
void import_applecpu(const std::filesystem::path& folder, ImportedReadings& readings);

}  // namespace m1pmu
