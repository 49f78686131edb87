#pragma once

#include <optional>
#include <string_view>

#include "analysis/curves/scan.h"
#include "chip/structures.h"

namespace m1pmu {

// The one figure that a probe's curve gives.
struct ProbeResult {
  std::optional<double> value;
  // For a knee, the values of N between which it begins. For a time, the interquartile range of the
  // estimates.
  Interval interval;
  std::optional<Knee> knee;        // set if the value is a knee's position
  std::string_view missing_since;  // why there is no value, in a word or two
  std::optional<double> clock_hz;  // the measured clock rate, if the value depends on it
};

// Reads the scan's first curve as the structure's Readout says.
ProbeResult read_probe(const Structure& structure, const ScanResult& scan);

}  // namespace m1pmu
