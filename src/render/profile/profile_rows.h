#pragma once

#include <string>
#include <vector>

#include "analysis/profile/profile.h"
#include "render/format/row.h"

namespace m1pmu {

// A profile as one result of JSON.
Row profile_row(const ProfileResult& result);
// The CSV tables of functions, metrics, hot places, uncertain arrivals and events. Empty ones are
// left out.
std::vector<std::string> profile_csv_tables(const Source& source,
                                            const std::vector<ProfileResult>& results);

// "topdown", "units", "bottleneck", "ratios" and "notes", whatever the report has.
Row sampled_metrics_fields(const MetricReport& report);

}  // namespace m1pmu
