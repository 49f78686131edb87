#pragma once

#include "analysis/compare/suggestions.h"
#include "cli/common.h"

namespace m1pmu {

// Writes the suggested names to the file of -o. `recording` is the side whose ids they name, and
// gives each event the counters that it measured. Throws Recording if there are no suggestions.
void write_suggestions(std::vector<Event> events, const Recording& recording,
                       const CommonOptions& options, Console& console);

}  // namespace m1pmu
