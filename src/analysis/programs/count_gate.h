#pragma once

// The limits of `stat` on anything but wall time.

#include "analysis/programs/stat.h"

namespace m1pmu {

// Renames each limit to the name that `stat` uses for that count. Throws Usage.
void resolve_stat_limits(std::vector<GateLimit>& limits, const EventTable& table);

// Whether `stat` measures it without a counter, as it does times and peak memory.
bool is_process_metric(std::string_view name);

// Throws Usage unless these events, as a StatPlan names them, are enough for every limit.
void require_counted(const std::vector<GateLimit>& limits, const std::vector<std::string>& counted,
                     const EventTable& table);

// The command's runs for the limit's event or metric. Returns nothing unless every event that it
// needs was counted for the whole time.
std::optional<GatedRuns> stat_runs(const GateLimit& limit, const StatSamples& samples,
                                   const CommandSamples& command, const EventTable& table);

// Checks every limit, that on wall time too, and sets each command's verdict. `summary` is of
// `samples` and `baseline`, which may be null.
void apply_limits(StatSummary& summary, const std::vector<GateLimit>& limits,
                  const StatSamples& samples, const StatSamples* baseline, const EventTable& table);

}  // namespace m1pmu
