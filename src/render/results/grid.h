#pragma once

// Scans of two parameters, for which is_grid() holds.

#include "analysis/curves/grid.h"
#include "render/format/row.h"
#include "render/plot/plot.h"

namespace m1pmu {

// A heat map of the first event or metric, and under it the curves, a few to a panel.
Plot grid_plot(const Source& source, ScanSet scans, Scale y_scale);

// The heat map and each row's knees. A small grid has its curves and its values too.
std::string grid_text(ScanSet scans, Scale y_scale);

// "parameters", and in CSV also "row". A scan that is no row of a grid has neither.
Row grid_fields(const Entry* entry);

}  // namespace m1pmu
