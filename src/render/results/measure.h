#pragma once

#include <string>

#include "analysis/overview/results.h"
#include "render/format/fields.h"
#include "render/format/table.h"

namespace m1pmu {

// The text of one result of `measure`, or its failure. With top-down shares, it leaves out the
// events that the metrics use, unless `every_event`.
std::string measure_text(const MeasureResult& result, bool every_event = false);
// The metrics that follow a result's counts, or the table that compares it with others.
std::string findings_text(const MeasureResult& result, bool with_metrics);
// Its annotation after an empty line; empty if it has none.
std::string annotated_text(const MeasureResult& result);
// The result's events. With top-down shares, those that its metrics use are left out.
std::vector<MeasuredEvent> events_to_show(const MeasureResult& result);
// A reason to doubt the count, such as that it was scaled. Usually empty.
std::string remark_on_count(const MeasuredEvent& each);
// "85 runs, at 3.20 GHz"
std::string runs_text(const RunTally& tally);

// In CSV, each event is a line.
Row measure_row(const MeasureResult& result);

}  // namespace m1pmu
