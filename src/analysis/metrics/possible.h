#pragma once

#include <optional>

#include "analysis/metrics/metrics.h"

namespace m1pmu {

// Takes the value from each metric that no core can give, and notes why. `width` is W, if known.
void withhold_impossible(MetricReport& report, std::optional<int> width);

}  // namespace m1pmu
