#pragma once

#include <string>

#include "analysis/programs/stat.h"
#include "render/format/table.h"

namespace m1pmu {

std::string render_stat(const StatSummary& summary, Format format);
std::vector<Row> stat_rows(const StatSummary& summary);
std::string stat_markdown(const StatSummary& summary);

// For a command that has a verdict: that, and the figure that decided it.
std::string describe_verdict(const StatSummary& summary, const CommandSummary& command);

}  // namespace m1pmu
