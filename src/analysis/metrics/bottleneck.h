#pragma once

#include <optional>

#include "analysis/metrics/metrics.h"

namespace m1pmu {

// Nothing unless the report has all four shares. Its units and ratios narrow the cause.
std::optional<Bottleneck> find_bottleneck(const MetricReport& report, const CoreSlots& slots,
                                          const EventTable& table);

}  // namespace m1pmu
