#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "base/error.h"
#include "recording/recording.h"

namespace m1pmu {

struct ImportOptions {
  // The most runs to take from a folder of m1_pmu_test, which has up to 1001 of each.
  std::size_t runs = 25;
};

struct ImportedReadings {
  std::vector<Recording> parts;   // one for each core of each set of readings
  std::vector<Failure> failures;  // files that were left out
  std::vector<std::string> notes;
};

// Reads applecpu's pages, m1_pmu_test's folders, or both, from their own folder or from a clone's
// root. Throws Recording if there are none that can be read.
ImportedReadings import_readings(const std::filesystem::path& folder,
                                 const ImportOptions& options = {});

}  // namespace m1pmu
