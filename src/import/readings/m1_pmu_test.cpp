#include "import/readings/m1_pmu_test.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "import/readings/m1_pmu_test_families.h"
#include "import/readings/m1_readings.h"

namespace m1pmu {
namespace {

constexpr const char* kPmuTestCredit = "Yichao Yu, github.com/yuyichao/m1_pmu_test";
constexpr std::string_view kTestPrefix = "test_";
constexpr std::array<CoreType, 2> kCoreOfColumn = {CoreType::Efficiency, CoreType::Performance};

class RunParser {
 public:
  explicit RunParser(const std::string& file) : file_(file) {}

  PmuTestRun parse(std::string_view csv) {
    for (const std::string_view text : split(csv, '\n')) {
      ++line_;
      if (trim(text).empty()) continue;
      cells_ = split(text, ',');
      columns_ == 0 ? read_header() : read_row();
    }
    if (run_.rows.empty()) fail("it has no rows of counts");
    std::sort(run_.rows.begin(), run_.rows.end(),
              [](const auto& a, const auto& b) { return a.event < b.event; });
    return std::move(run_);
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw Error(ErrorKind::Recording, "not a whole run of m1_pmu_test: " + why, file_, line_);
  }

  std::string_view cell(std::size_t column) const {
    std::string_view text = trim(cells_[column]);
    if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
      text = text.substr(1, text.size() - 2);
    }
    return text;
  }

  std::array<std::uint64_t, 2> pair_at(std::size_t column) const {
    std::array<std::uint64_t, 2> pair{};
    for (std::size_t core = 0; core < pair.size(); ++core) {
      const std::optional<std::uint64_t> value = parse_unsigned(cell(column + core));
      if (!value) fail(fmt::format("{} is not a whole number", quote(cell(column + core))));
      pair[core] = *value;
    }
    return pair;
  }

  void read_header() {
    columns_ = cells_.size();
    if (to_lower(cell(0)) != "evt" || columns_ < 3 || columns_ % 2 == 0) {
      fail("the first line should be \"evt\" and pairs of loop turns, with commas between");
    }
    const auto fewest = pair_at(1);
    const auto most = pair_at(columns_ - 2);
    run_.fewest_turns = columns_ > 3 ? fewest[0] : 0;
    run_.most_turns = most[0];
    if (fewest[0] != fewest[1] || most[0] != most[1] || run_.most_turns <= run_.fewest_turns) {
      fail("the loop turns should rise from pair to pair, and be equal within one");
    }
  }

  void read_row() {
    constexpr std::uint64_t kLargestId = 0xff;
    if (cells_.size() != columns_) {
      fail(fmt::format("the row has {}, and the first line {}", count_of(cells_.size(), "cell"),
                       columns_));
    }
    const std::optional<std::uint64_t> id = parse_hex(cell(0));
    if (!id || *id > kLargestId) fail(fmt::format("{} is not an id from 00 to ff", quote(cell(0))));
    PmuTestRun::Row row{.event = {static_cast<std::uint16_t>(*id)}};
    if (seen_.contains(row.event)) fail(fmt::format("{} has two rows", to_string(row.event)));
    seen_.insert(row.event);
    if (run_.fewest_turns > 0) row.shortest = pair_at(1);
    row.longest = pair_at(columns_ - 2);
    if (row.event) run_.rows.push_back(row);
  }

  const std::string& file_;
  int line_ = 0;
  std::vector<std::string_view> cells_;
  std::size_t columns_ = 0;
  IdSet seen_;
  PmuTestRun run_;
};

// N divides, multiplies or checksums are the same work at different speeds.
std::string control_of_test(std::string_view name) {
  for (const std::string_view stem : {"udivx_", "mulx_", "crc32cx_"}) {
    if (name.starts_with(stem)) return fmt::format("arithmetic_{}", name.substr(stem.size()));
  }
  return {};
}

std::string family_of_test(std::string_view name) {
  const std::size_t last = name.rfind('_');
  const bool sized = last != std::string_view::npos && parse_unsigned(name.substr(last + 1));
  return std::string(sized ? name.substr(0, last) : name);
}

Entry entry_of_runs(const std::string& name, const std::vector<PmuTestRun>& runs,
                    std::size_t column) {
  Entry entry{ReadingEntry{family_of_test(name)}, name};
  Measurement measurement{.name = name, .control = control_of_test(name), .loop = "compiled"};
  // The shortest loop is subtracted as the baseline, so its turns are subtracted too.
  measurement.turns = runs.front().most_turns - runs.front().fewest_turns;
  measurement.unroll = 1;
  measurement.repetitions = static_cast<double>(measurement.turns);

  std::map<EventId, std::pair<Samples, Samples>> samples;
  for (const PmuTestRun& run : runs) {
    for (const PmuTestRun::Row& row : run.rows) {
      auto& [longest, shortest] = samples[row.event];
      longest.push_back(row.longest[column]);
      shortest.push_back(row.shortest[column]);
    }
  }
  for (auto& [event, both] : samples) {
    measurement.counts.swept.insert(event);
    measurement.counts.series.push_back({event, std::nullopt, std::move(both.first)});
    entry.harness.series.push_back({event, std::nullopt, std::move(both.second)});
  }
  settle_imported_counts(measurement.counts);
  settle_imported_counts(entry.harness);
  entry.measurements.push_back(std::move(measurement));
  return entry;
}

std::vector<PmuTestRun> read_runs(const std::vector<std::filesystem::path>& files,
                                  std::size_t wanted, std::vector<Failure>& failures) {
  std::vector<PmuTestRun> runs;
  for (const std::filesystem::path& path : files) {
    if (runs.size() == wanted) break;
    try {
      PmuTestRun run = parse_pmu_test_run(read_text(path, limits::kImportedFileBytes), path);
      if (!runs.empty() && (run.fewest_turns != runs.front().fewest_turns ||
                            run.most_turns != runs.front().most_turns)) {
        throw Error(ErrorKind::Recording, "its loop turns differ from those of the runs before it",
                    path, 1);
      }
      runs.push_back(std::move(run));
    } catch (const Error& error) {
      failures.push_back(error.failure());
    }
  }
  return runs;
}

}  // namespace

PmuTestRun parse_pmu_test_run(std::string_view csv, const std::string& file) {
  return RunParser(file).parse(csv);
}

Importer::Paths detect_m1_pmu_test(const std::filesystem::path& folder) {
  for (const std::filesystem::path& parent : {folder / "data", folder}) {
    std::vector<std::filesystem::path> tests = list_folder(parent);
    std::erase_if(tests, [](const std::filesystem::path& path) {
      std::error_code unreadable;
      return !path.filename().native().starts_with(kTestPrefix) ||
             !std::filesystem::is_directory(path, unreadable);
    });
    if (!tests.empty()) return tests;
  }
  return {};
}

void read_m1_pmu_test(const Importer::Paths& tests, const ImportOptions& options,
                      ImportedReadings& readings) {
  std::map<CoreType, Recording> cores;
  std::size_t shortened = 0;
  for (const std::filesystem::path& test : tests) {
    std::vector<std::filesystem::path> files = list_files(test, ".csv");
    std::erase_if(files, [](const auto& path) { return !parse_unsigned(path.stem().native()); });
    if (files.empty()) {
      readings.failures.push_back({ErrorKind::Recording, "the folder has no run, N.csv", test});
    }
    shortened += files.size() > options.runs ? 1 : 0;
    const std::vector<PmuTestRun> runs = read_runs(files, options.runs, readings.failures);
    const std::string name = test.filename().string().substr(kTestPrefix.size());
    for (std::size_t column = 0; column < kCoreOfColumn.size() && !runs.empty(); ++column) {
      cores[kCoreOfColumn[column]].entries.push_back(entry_of_runs(name, runs, column));
    }
  }
  for (auto& [core, recording] : cores) {
    recording.source = m1_import_source(core, kPmuTestCredit);
    for (Entry& entry : recording.entries) {
      entry.measurements.front().does = describe_pmu_test(entry.name, recording.source.core);
    }
    readings.parts.push_back(std::move(recording));
  }
  if (shortened == 0) return;
  readings.notes.push_back(fmt::format("took the first {} from {} with more; --runs takes more",
                                       count_of(options.runs, "run"),
                                       count_of(shortened, "folder")));
}

}  // namespace m1pmu
