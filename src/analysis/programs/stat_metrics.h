#pragma once

#include <string>
#include <vector>

#include "analysis/programs/stat.h"

namespace m1pmu {

// One name for all the spellings of an event. Perf's generic names need no table.
std::string canonical_event_name(const std::string& spelling, const EventTable& table);

// Gives each command the metrics with these names, from the medians of its events, and those of
// the command that it is compared with. An event that was counted for only part of the time is
// missing.
void add_metric_reports(StatSummary& summary, const std::vector<std::string>& names,
                        const EventTable& table);

}  // namespace m1pmu
