#pragma once

#include "cli/common.h"
#include "render/results/results.h"

namespace m1pmu {

// Prints the warnings and the results.
void show_results(const Source& source, const Results& results, const EventTable& table,
                  const ResultsStyle& style, Console& console);

// Writes the file of --svg, if one is asked for and what it would draw succeeded.
void save_plots(const Source& source, const Results& results, const CommonOptions& common);

}  // namespace m1pmu
