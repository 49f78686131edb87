#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/programs/stat.h"

namespace m1pmu {

// For each command, the stored one to compare it with: that of the same text, or else the one in
// the same place, if no other command has its text. Null if there is none, or if it had failed.
std::vector<const CommandSamples*> match_baseline(const std::vector<std::string>& commands,
                                                  const StatSamples& baseline);

// What each command is compared with: its stored runs, or without a baseline the first command.
std::vector<const CommandSamples*> reference_commands(const StatSamples& samples,
                                                      const StatSamples* baseline);

// "kernel: 6.12.1 then, 6.14.0 now", for each fact that differs.
std::vector<std::string> machine_differences(const StatSetting& then, const StatSetting& now);

// Checks the wall time of each command that has something to be compared with. `limit` is 0.05 for
// 5%.
void apply_gate(StatSummary& summary, double limit);

// Whether more runs might change a verdict.
bool gate_wants_more_runs(const StatSummary& summary);

}  // namespace m1pmu
