#pragma once

#include <optional>

#include "analysis/programs/stat.h"
#include "recording/recording.h"

namespace m1pmu {

// A recording's header must name a chip and a core. These stand in where there is none to name.
inline constexpr std::string_view kOtherChip = "other";
inline constexpr std::string_view kAnyCore = "any";

// Where a program ran under perf, and whether the kernel's work was included.
Source source_of_place(const StatSetting& setting);

// A ProgramEntry for each command.
Recording record_stat(const StatSamples& samples);
// The inverse of record_stat(). Returns nothing if the recording holds no program.
std::optional<StatSamples> recorded_stat(const Recording& recording);

}  // namespace m1pmu
