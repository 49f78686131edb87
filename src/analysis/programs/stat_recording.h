#pragma once

#include <optional>

#include "analysis/programs/stat.h"
#include "recording/recording.h"

namespace m1pmu {

// A ProgramEntry for each command.
Recording record_stat(const StatSamples& samples);
// The reverse. Nothing if the recording holds no program.
std::optional<StatSamples> recorded_stat(const Recording& recording);

}  // namespace m1pmu
