#include "import/readings.h"

#include <fmt/core.h>

#include "base/text.h"
#include "import/applecpu.h"
#include "import/m1_pmu_test.h"

namespace m1pmu {

ImportedReadings import_readings(const std::filesystem::path& folder,
                                 const ImportOptions& options) {
  std::error_code absent;
  if (!std::filesystem::is_directory(folder, absent)) {
    throw Error(ErrorKind::Recording,
                "there is no such folder; give a clone of applecpu or m1_pmu_test, and unpack an "
                "archive first",
                folder.string());
  }
  ImportedReadings readings;
  import_applecpu(folder, readings);
  import_m1_pmu_test(folder, options, readings);
  if (!readings.parts.empty()) return readings;

  std::string message =
      "found neither applecpu's pages (measurements/firestorm/*.html) nor m1_pmu_test's runs "
      "(data/test_NAME/N.csv)";
  if (!readings.failures.empty()) {
    message += fmt::format("; {} could not be read, the first being {}",
                           count_of(readings.failures.size(), "file"),
                           readings.failures.front().describe());
  }
  throw Error(ErrorKind::Recording, message, folder.string());
}

}  // namespace m1pmu
