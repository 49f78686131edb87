#pragma once

#include <optional>
#include <string_view>

#include "analysis/curves/scan.h"
#include "chip/structures.h"

namespace m1pmu {

// The one figure that a probe's curve gives.
struct ProbeResult {
  std::optional<double> value;
  // Where a knee begins, or the middle half of the estimates that the points give.
  Interval interval;
  std::optional<Knee> knee;        // if the value is one
  std::string_view missing_since;  // a word or two, if there is no value
  std::optional<double> clock_hz;  // for cycles that depend on it, where it was measured
};

// Reads the scan's first curve as the structure's Readout says.
ProbeResult read_probe(const Structure& structure, const ScanResult& scan);

}  // namespace m1pmu
