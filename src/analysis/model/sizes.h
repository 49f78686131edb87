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
  std::map<std::string, Trial, std::less<>> predictions;    // chains that a load predictor breaks
};
Probed read_probes(const Recording& recording, const EventTable& events);

struct FittedSize {
  std::string subject;
  std::string key;
  std::string value;
  bool differs = false;       // from the core's
  std::string guessed_since;  // empty if it was measured
};

// The figures that the probes give. Where a knee is within its error of what `core` has, that is
// kept.
std::vector<FittedSize> sizes_from(const Probed& probed, const CoreConfig& core);

}  // namespace m1pmu
