#pragma once

#include <span>
#include <string>

#include "chip/metrics.h"
#include "render/format/table.h"

namespace m1pmu {

// "5-7"; "5-7*" if carried over from another chip; "?" if not known.
std::string counters_text(const Event& event);

// CSV can hold only one table, so it has the metrics only if there are no events.
std::string render_events(const Chip& chip, std::span<const Event> events,
                          std::span<const MetricDefinition> metrics, Format format);

}  // namespace m1pmu
