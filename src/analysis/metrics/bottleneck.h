#pragma once

#include <optional>

#include "analysis/metrics/metrics.h"

namespace m1pmu {

// Names what limits the code, and what to try. Returns nothing unless the report has all four
// top-down shares. The first of these that applies decides:
// 1. Flushes, if discarded work is the largest notable share.
// 2. A unit whose pipes are full.
// 3. Delivery or processing, if it is the largest notable share, or else has most of the lost
//    slots. The miss ratios then narrow the cause.
// 4. The amount of work.
std::optional<Bottleneck> find_bottleneck(const MetricReport& report, const CoreSlots& slots,
                                          const EventTable& table);

}  // namespace m1pmu
