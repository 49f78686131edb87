#pragma once

#include <filesystem>

#include "import/readings/readings.h"

namespace m1pmu {

// Finds the pages of a clone, of its measurements/ or of one core's folder.
Importer::Paths detect_applecpu(const std::filesystem::path& folder);
void read_applecpu(const Importer::Paths& pages, const ImportOptions& options,
                   ImportedReadings& readings);

}  // namespace m1pmu
