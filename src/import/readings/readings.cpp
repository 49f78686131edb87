#include "import/readings/readings.h"

#include <fmt/format.h>

#include <set>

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

// Removes the escape sequences of text that was captured from a terminal.
std::string without_colours(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t escape = 0; (escape = text.find('\x1b')) != std::string_view::npos;) {
    plain += text.substr(0, escape);
    const std::size_t last = text.find_first_not_of("[(?;0123456789", escape + 1);
    const bool ends = last != std::string_view::npos && text[last] != '\n';
    text.remove_prefix(ends ? last + 1 : std::min(last, text.size()));
  }
  return plain.append(text);
}

// Why the text cannot be a file of counts, or nothing if it may be one.
std::optional<std::string> why_not_counts(std::string_view text) {
  if (trim(text).empty())
    return "the file is empty. `perf stat` writes to stderr, unless it has -o";
  if (text.starts_with(kPerfDataMagic))
    return "a perf.data is read more than once, so it cannot come through a pipe. Save it first";
  if (text.find('\0') != std::string_view::npos) {
    return "this is a binary file. Unpack an archive first, and save a workbook as CSV";
  }
  if (text.starts_with("{\"m1pmu_recording\"")) {
    return "this is a recording already; `m1pmu analyze` reads it";
  }
  return std::nullopt;
}

// A file is read once for each of its chips, which repeats some remarks. This drops the repeats,
// and notes that the chips are kept apart.
void remark_on_chips(ImportedReadings& readings) {
  std::set<std::string> chips;
  for (const Recording& part : readings.parts) chips.insert(part.source.chip);
  if (chips.size() < 2) return;
  std::set<std::string> said;
  const auto is_repeat = [&](const std::string& remark) { return !said.insert(remark).second; };
  std::erase_if(readings.notes, is_repeat);
  std::erase_if(readings.warnings, is_repeat);
  readings.notes.push_back(
      fmt::format("the counts of {} are kept apart; `analyze --chip` picks one",
                  join_names({chips.begin(), chips.end()})));
}

ImportedReadings import_file(const std::filesystem::path& path, const ImportOptions& options) {
  const std::string text = without_colours(read_text(path, limits::kImportedFileBytes));
  if (const auto why = why_not_counts(text)) throw Error(ErrorKind::Recording, *why, path);
  for (const FileImporter& importer : kFileImporters) {
    if (!importer.detect(text, options)) continue;
    ImportedReadings readings;
    importer.read(text, path, options, readings);
    remark_on_chips(readings);
    return readings;
  }
  throw Error(ErrorKind::Recording,
              "found neither the counts of `perf stat`, nor a table with a row "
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
                "there is no such folder or file; give a perf.data, a file of counts, or a clone "
                "of applecpu or "
                "m1_pmu_test",
                path.string());
  }
  return std::filesystem::is_directory(path, absent) ? import_folder(path, options)
                                                     : import_file(path, options);
}

}  // namespace m1pmu
