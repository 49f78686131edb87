#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "chip/events.h"
#include "import/cell_number.h"
#include "recording/recording.h"

namespace m1pmu {

// What a file of `perf record` starts with.
inline constexpr std::string_view kPerfDataMagic = "PERFILE2";

struct ImportOptions {
  // The most runs to take from a folder of m1_pmu_test, which has up to 1001 of each.
  std::size_t runs = 25;

  // The remaining options are for a file of counts. `chip` and `core` apply where the file does not
  // say.
  std::optional<std::string> chip;
  std::string usual_chip = "m1";  // used if neither the file nor `chip` says
  std::optional<CoreType> core;
  std::function<EventTable(const Chip&)> load_events = [](const Chip& one) {
    return EventTable(one);
  };
  // The meanings that --column gives to a table's titles: "name", "chip", "core", "n", "key", "run"
  // or an event. All are in lower case.
  std::map<std::string, std::string> columns;

  // The event table to use until the file has shown which chip it is of.
  EventTable assumed_events() const { return load_events(find_chip(chip.value_or(usual_chip))); }
  std::optional<DecimalMark> decimal_mark;
};

struct ImportedReadings {
  std::vector<Recording> parts;   // one for each core of each set of readings
  std::vector<Failure> failures;  // files that were left out
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

// A kind of published readings. To add one, write these two functions and list them in
// readings.cpp.
struct Importer {
  using Paths = std::vector<std::filesystem::path>;

  std::string_view expects;  // for the message if a folder has nothing to import
  // The files or folders of this kind in a folder, if there are any.
  Paths (*detect)(const std::filesystem::path& folder);
  void (*read)(const Paths& found, const ImportOptions& options, ImportedReadings& readings);
};

// The same for a kind of file. It is given the text, since a pipe can be read only once.
struct FileImporter {
  bool (*detect)(std::string_view text, const ImportOptions& options);
  void (*read)(std::string_view text, const std::string& file, const ImportOptions& options,
               ImportedReadings& readings);
};

// Reads a file of counts; or applecpu's pages, m1_pmu_test's folders, or both, from their own
// folder or from a clone's root. Throws Recording if there is nothing that can be read.
ImportedReadings import_readings(const std::filesystem::path& path,
                                 const ImportOptions& options = {});

}  // namespace m1pmu
