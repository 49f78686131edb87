#pragma once

#include <span>
#include <string>

#include "analysis/timeline.h"
#include "render/json.h"
#include "render/plot.h"
#include "render/table.h"

namespace m1pmu {

Plot timeline_plot(const Source& source, const TimelineResult& timeline,
                   Scale y_scale = Scale::Linear);

// One result: its plot and its totals, or its failure.
std::string timeline_text(const TimelineResult& timeline, Scale y_scale = Scale::Linear);
// One element of "results".
Json timeline_json(const TimelineResult& timeline);
// A header, and a row for each event at each cycle.
std::string timelines_csv(const Source& source, std::span<const TimelineResult> timelines);

// The whole of a command's output.
std::string render_timelines(const Source& source, std::span<const TimelineResult> timelines,
                             Format format, Scale y_scale = Scale::Linear);
std::string timelines_svg(const Source& source, std::span<const TimelineResult> timelines,
                          Scale y_scale = Scale::Linear);

}  // namespace m1pmu
