#pragma once

#include <span>
#include <string>

#include "chip/metrics.h"
#include "render/format/json.h"

namespace m1pmu {

// For `events`. One metric alone is shown with its formula.
std::string metric_list_text(const Chip& chip, std::span<const MetricDefinition> metrics);
Json metric_list_json(std::span<const MetricDefinition> metrics);
std::string metric_list_csv(const Chip& chip, std::span<const MetricDefinition> metrics);

// A file of metrics for tools/perf/pmu-events: those whose events `table` can name.
std::string export_perf_metrics(const EventTable& table, CoreType core);

}  // namespace m1pmu
