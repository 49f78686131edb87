#include "import/readings/readings.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "import/readings/applecpu.h"
#include "import/readings/count_table.h"
#include "import/readings/m1_pmu_test.h"
#include "import/readings/perf_stat.h"

namespace m1pmu {
namespace {

constexpr std::array kImporters = {
    Importer{"applecpu's pages (measurements/firestorm/*.html)", detect_applecpu, read_applecpu},
    Importer{"m1_pmu_test's runs (data/test_NAME/N.csv)", detect_m1_pmu_test, read_m1_pmu_test},
};

// The first that detects a file reads it.
constexpr std::array kFileImporters = {
    FileImporter{detect_perf_stat, read_perf_stat},
    FileImporter{detect_count_table, read_count_table},
};

// Nothing if the text may be counts.
std::optional<std::string> why_not_counts(std::string_view text) {
  if (trim(text).empty())
    return "the file is empty. `perf stat` writes to stderr, unless it has -o";
  if (text.find('\0') != std::string_view::npos) {
    return "this is a binary file. Unpack an archive first, and save a workbook as CSV";
  }
  if (text.starts_with("{\"m1pmu_recording\"")) {
    return "this is a recording already; `m1pmu analyze` reads it";
  }
  if (text.find("Performance counter stats for") != std::string_view::npos) {
    return "this is what `perf stat` prints for people. Run it again with -x, or -j";
  }
  return std::nullopt;
}

ImportedReadings import_file(const std::filesystem::path& path, const ImportOptions& options) {
  const std::string text = read_text(path, limits::kImportedFileBytes);
  if (const auto why = why_not_counts(text)) throw Error(ErrorKind::Recording, *why, path);
  for (const FileImporter& importer : kFileImporters) {
    if (!importer.detect(text, options)) continue;
    ImportedReadings readings;
    importer.read(text, path, options, readings);
    return readings;
  }
  throw Error(
      ErrorKind::Recording,
      "found neither the lines of `perf stat -x,` or `perf stat -j`, nor a table with a row "
      "of titles such as name,cycles,instructions",
      path);
}

ImportedReadings import_folder(const std::filesystem::path& folder, const ImportOptions& options) {
  if (options.chip.value_or("m1") != "m1" || options.core || !options.columns.empty()) {
    throw Error(ErrorKind::Usage,
                "--chip, --core and --column describe a file of counts; published readings are of "
                "M1, and name their cores");
  }
  ImportedReadings readings;
  std::string expected;
  for (const Importer& importer : kImporters) {
    const Importer::Paths found = importer.detect(folder);
    if (!found.empty()) importer.read(found, options, readings);
    expected.append(expected.empty() ? "neither " : " nor ").append(importer.expects);
  }
  if (!readings.parts.empty()) return readings;

  if (readings.failures.empty()) throw Error(ErrorKind::Recording, "found " + expected, folder);
  Failure first = readings.failures.front();
  first.kind = ErrorKind::Recording;
  first.message += "; no other file in the folder could be imported either";
  throw Error(first);
}

}  // namespace

ImportedReadings import_readings(const std::filesystem::path& path, const ImportOptions& options) {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent)) {
    throw Error(ErrorKind::Recording,
                "there is no such folder or file; give a file of counts, or a clone of applecpu or "
                "m1_pmu_test",
                path.string());
  }
  return std::filesystem::is_directory(path, absent) ? import_folder(path, options)
                                                     : import_file(path, options);
}

}  // namespace m1pmu
