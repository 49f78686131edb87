#pragma once

#include <string>

#include "analysis/programs/stat.h"
#include "render/results/gate.h"

namespace m1pmu {

std::string render_stat(const StatSummary& summary, Format format);
std::vector<Row> stat_rows(const StatSummary& summary);
std::string stat_markdown(const StatSummary& summary);

// The checks of all but wall time.
std::vector<CheckedResult> checked_counts(const StatSummary& summary);
std::vector<GateRemark> stat_gate_remarks(const StatSummary& summary);
// For a command whose wall time was checked: the verdict, and the figure that decided it.
std::string describe_verdict(const StatSummary& summary, const CommandSummary& command);

}  // namespace m1pmu
