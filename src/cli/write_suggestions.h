#pragma once

#include "analysis/compare/suggestions.h"
#include "cli/common.h"

namespace m1pmu {

// Writes them to the file of -o, with the counters that `recording`, whose ids they are, measured.
// Throws Recording if there are none.
void write_suggestions(std::vector<Event> events, const Recording& recording,
                       const CommonOptions& options, Console& console);

}  // namespace m1pmu
