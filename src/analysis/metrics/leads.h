#pragma once

#include <string>
#include <vector>

#include "analysis/metrics/metrics.h"

namespace m1pmu {

// Those of the events that `table` can name, each with what to look for in its count.
std::vector<Lead> leads_for(const std::vector<std::string_view>& events, const EventTable& table);

}  // namespace m1pmu
