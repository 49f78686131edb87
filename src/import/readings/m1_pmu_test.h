#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "import/readings/readings.h"

namespace m1pmu {

// One N.csv of Yichao Yu's m1_pmu_test. Of its sizes of loop only the shortest, which is the cost
// of measuring, and the longest are kept.
struct PmuTestRun {
  struct Row {
    EventId event;
    std::array<std::uint64_t, 2> shortest;  // Icestorm, then Firestorm
    std::array<std::uint64_t, 2> longest;
  };

  std::uint64_t fewest_turns = 0;  // 0, with zeros in each row, if there is only one size
  std::uint64_t most_turns = 0;
  std::vector<Row> rows;  // sorted by id
};

// Throws Recording, with the file and line.
PmuTestRun parse_pmu_test_run(std::string_view csv, const std::string& file);

// Finds the test_NAME folders of a clone or of its data/.
Importer::Paths detect_m1_pmu_test(const std::filesystem::path& folder);
void read_m1_pmu_test(const Importer::Paths& tests, const ImportOptions& options,
                      ImportedReadings& readings);

}  // namespace m1pmu
