#pragma once

#include <span>
#include <string>

#include "chip/metrics.h"
#include "render/format/json.h"

namespace m1pmu {

// For `events`. One metric alone is shown with its formula.
std::string metric_list_text(const Chip& chip, std::span<const MetricDefinition> metrics);
Row metric_definition_row(const MetricDefinition& metric);

struct MetricsPmu {
  CoreType core;
  std::string name;  // as in sysfs
};

// A file of metrics for tools/perf/pmu-events: those whose events `table` can name. Perf reads only
// the first CPU's file, so each metric appears once for each PMU, with that PMU's events and width.
// If `pmus` is empty, only the metrics that need no width appear, once each.
std::string export_perf_metrics(const EventTable& table, std::span<const MetricsPmu> pmus);

}  // namespace m1pmu
