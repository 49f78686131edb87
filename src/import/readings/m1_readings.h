#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "chip/chip.h"
#include "recording/recording.h"

// What the importers of both sets of M1 readings share.

namespace m1pmu {

// Both sets read every event through a programmable counter, these three too.
inline constexpr EventId kM1RetiredUops{0x01};
inline constexpr EventId kM1Cycles{0x02};
inline constexpr EventId kM1Instructions{0x8c};

Source m1_import_source(CoreType core, std::string credit);

// Sorts the series, drops those that are all zero (they stay in Counts::swept), and copies cycles
// and instructions to where the fixed counters' samples go.
void settle_imported_counts(Counts& counts);

// Sorted, with numbers in names by their value. Nothing if it is not a folder; throws Recording if
// it cannot be listed.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);
// Those of them that are ordinary files with this extension, in any letter case.
std::vector<std::filesystem::path> list_files(const std::filesystem::path& folder,
                                              std::string_view extension);

}  // namespace m1pmu
