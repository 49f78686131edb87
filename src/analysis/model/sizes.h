#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/curves/probe_result.h"
#include "analysis/model/trials.h"
#include "chip/events.h"
#include "model/config.h"
#include "recording/recording.h"

namespace m1pmu {

// What the built-in probes found, by their names.
struct Probed {
  std::map<std::string, ProbeResult, std::less<>> results;  // each has a value
  // Chains of loads that run faster if addresses or values are predicted.
  std::map<std::string, Trial, std::less<>> predictions;
};
Probed read_probes(const Recording& recording, const EventTable& events);

struct FittedSize {
  std::string subject;
  std::string key;
  std::string value;
  bool differs = false;       // whether it differs from the core's present figure
  std::string guessed_since;  // why it is only a guess; empty if it was measured
};

// The figures that the probes give. A result within 2% of the figure that `core` has (4% for a
// cache) confirms that figure, which is then kept.
std::vector<FittedSize> sizes_from(const Probed& probed, const CoreConfig& core);

}  // namespace m1pmu
