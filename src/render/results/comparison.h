#pragma once

// Several results of `measure` side by side.

#include <span>

#include "analysis/overview/results.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

using MeasuredSet = std::span<const MeasureResult* const>;

// One table, one plot, what ran, and then whatever each result has to add.
std::string comparison_text(MeasuredSet results, Scale y_scale);
// A row for each result, with its cycles, their ratio, its IPC and its timing.
Table cycles_table(MeasuredSet results);
// Cycles against the last list of parameters, or as bars if there is none or only two results.
Plot comparison_plot(const Source& source, MeasuredSet results, Scale y_scale);

}  // namespace m1pmu
