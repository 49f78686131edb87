#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// One item of --fail-above.
struct GateLimit {
  std::string name;          // of an event or a metric
  double rise = 0;           // 0.05 for 5%
  bool is_fraction = false;  // the metric is a fraction, so it cannot exceed 1
};

// "cycles=2%,instructions=0%". An item with no name is for `bare_name`. Throws Usage.
std::vector<GateLimit> parse_gate_limits(std::string_view list, std::string_view bare_name);

// If the limit is on a metric, gives it the metric's canonical name and returns true. Throws Usage
// for a group, a metric that the chip lacks, or one for which higher is better.
bool resolve_metric_limit(GateLimit& limit, const EventTable& table);

// For limits whose names have been resolved. Throws Usage.
void refuse_repeated_limits(const std::vector<GateLimit>& limits);

// Whether the limit could never be exceeded, because a fraction would have to rise from `before` to
// more than 1.
bool is_out_of_reach(const GateLimit& limit, double before);

}  // namespace m1pmu
