#pragma once

#include <span>
#include <string>

#include "analysis/curves/timeline.h"
#include "render/format/json.h"
#include "render/format/table.h"
#include "render/plot/plot.h"

namespace m1pmu {

Plot timeline_plot(const Source& source, const TimelineResult& timeline,
                   Scale y_scale = Scale::Linear);

// One result: its plot and its totals, or its failure.
std::string timeline_text(const TimelineResult& timeline, Scale y_scale = Scale::Linear);
// One element of "results".
Json timeline_json(const TimelineResult& timeline);
// A header, and a row for each event at each cycle.
std::string timelines_csv(const Source& source, std::span<const TimelineResult> timelines);

}  // namespace m1pmu
