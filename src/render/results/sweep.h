#pragma once

#include <span>
#include <string>

#include "analysis/overview/results.h"
#include "chip/events.h"
#include "render/format/json.h"
#include "render/format/table.h"

namespace m1pmu {

// How much the text shows. JSON and CSV always hold everything.
enum class Detail { Summary, Everything };

// One result: its table, or its failure.
std::string pair_text(const PairResult& pair, const EventTable& table, Detail detail);
// What follows the results: the view by event if there are several, and any conflicts.
std::string map_text(const Results& results, const EventTable& table, Detail detail);

// One element of "results".
Json pair_json(const PairResult& pair, const EventTable& table);
// {"events", "conflicts"}
Json map_json(const Results& results, const EventTable& table);

// A header, and a row for each event of each pair.
std::string pairs_csv(const Source& source, std::span<const PairResult> pairs,
                      const EventTable& table);

}  // namespace m1pmu
