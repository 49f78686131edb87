#pragma once

#include <string>

#include "analysis/overview/results.h"
#include "chip/events.h"
#include "render/format/fields.h"
#include "render/format/table.h"

namespace m1pmu {

// How much the text shows. JSON and CSV always hold everything.
enum class Detail { Summary, Everything };

// A table for each pair, then the events that the pairs move, then any conflicts with the event
// table. A summary of more than ten pairs has one line for each, unless --pair named them.
std::string pairs_text(const Results& results, const EventTable& table, Detail detail);

Row finding_row(const Finding& finding, const EventTable& table);
// In CSV, each finding is a line.
Row pair_row(const PairResult& pair, const EventTable& table);
// {"events", "conflicts"}
Row map_row(const Results& results, const EventTable& table);

}  // namespace m1pmu
