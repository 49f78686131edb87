#pragma once

// Several results of `measure` side by side.

#include <span>

#include "analysis/overview/results.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

using MeasuredSet = std::span<const MeasureResult* const>;

// The table, the plot, the notes on what ran, and then each result's own findings.
std::string comparison_text(MeasuredSet results, Scale y_scale);
// A row for each result, with its cycles, their ratio, its IPC and its timing.
Table cycles_table(MeasuredSet results);
// Cycles as lines over the last --param list. It has bars instead if there is no list, or there are
// only two results.
Plot comparison_plot(const Source& source, MeasuredSet results, Scale y_scale);

}  // namespace m1pmu
