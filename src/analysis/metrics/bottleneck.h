#pragma once

#include <optional>

#include "analysis/metrics/metrics.h"

namespace m1pmu {

// Nothing unless the report has all four shares. Its ratios, where it has them, narrow the cause.
std::optional<Bottleneck> find_bottleneck(const MetricReport& report, const EventTable& table);

}  // namespace m1pmu
