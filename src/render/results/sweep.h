#pragma once

#include <string>

#include "analysis/overview/results.h"
#include "chip/events.h"
#include "render/format/fields.h"
#include "render/format/table.h"

namespace m1pmu {

// How much the text shows. JSON and CSV always hold everything.
enum class Detail { Summary, Everything };

// One result: its table, or its failure.
std::string pair_text(const PairResult& pair, const EventTable& table, Detail detail);
// What follows the results: the view by event if there are several, and any conflicts.
std::string map_text(const Results& results, const EventTable& table, Detail detail);

Row finding_row(const Finding& finding, const EventTable& table);
// Its lines are its findings.
Row pair_row(const PairResult& pair, const EventTable& table);
// {"events", "conflicts"}
Row map_row(const Results& results, const EventTable& table);

}  // namespace m1pmu
