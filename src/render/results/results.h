#pragma once

#include <string>

#include "analysis/overview/results.h"
#include "render/plot/plot.h"
#include "render/results/sweep.h"

namespace m1pmu {

struct ResultsStyle {
  Format format = Format::Text;
  Detail detail = Detail::Summary;
  Scale y_scale = Scale::Linear;
};

// The whole output of a command. In CSV each kind of result is a table of its own, with
// an empty line between two.
std::string render_results(const Source& source, const Results& results, const EventTable& table,
                           const ResultsStyle& style);

// A plot for each comparison, and for each other scan and timeline that did not fail.
std::vector<Plot> results_plots(const Source& source, const Results& results,
                                Scale y_scale = Scale::Linear);

}  // namespace m1pmu
