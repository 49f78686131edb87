#pragma once

#include <string>

#include "analysis/curves/timeline.h"
#include "render/format/fields.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

Plot timeline_plot(const Source& source, const TimelineResult& timeline,
                   Scale y_scale = Scale::Linear);

// One result: its plot and its totals, or its failure.
std::string timeline_text(const TimelineResult& timeline, Scale y_scale = Scale::Linear);
// In CSV, each event at each cycle is a line.
Row timeline_row(const TimelineResult& timeline);

}  // namespace m1pmu
