#include "import/readings.h"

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

  if (readings.failures.empty()) {
    throw Error(ErrorKind::Recording,
                "found neither applecpu's pages (measurements/firestorm/*.html) nor m1_pmu_test's "
                "runs (data/test_NAME/N.csv)",
                folder.string());
  }
  Failure first = readings.failures.front();
  first.kind = ErrorKind::Recording;
  first.message += "; no other file in the folder could be imported either";
  throw Error(first);
}

}  // namespace m1pmu
