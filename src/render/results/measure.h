#pragma once

#include <string>

#include "analysis/overview/results.h"
#include "render/format/fields.h"
#include "render/format/table.h"

namespace m1pmu {

// One entry of `measure`, failed or not.
// Beside the shares, the text leaves out the events that metrics use, unless `every_event`.
std::string measure_text(const MeasureResult& result, bool every_event = false);
// What follows a result's counts, or the table that compares it with others.
std::string findings_text(const MeasureResult& result, bool with_metrics);
// Its annotation after an empty line; empty if it has none.
std::string annotated_text(const MeasureResult& result);
// All of them, but for those that its top-down shares and ratios stand for.
std::vector<MeasuredEvent> events_to_show(const MeasureResult& result);
// Why to doubt it; usually empty.
std::string remark_on_count(const MeasuredEvent& each);
// "85 runs, at 3.20 GHz"
std::string runs_text(const RunTally& tally);

// Its lines are its events.
Row measure_row(const MeasureResult& result);

}  // namespace m1pmu
