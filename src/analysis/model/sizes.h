#pragma once

#include <map>
#include <string>
#include <vector>

#include "chip/events.h"
#include "model/config.h"
#include "recording/recording.h"

namespace m1pmu {

// The knee of each built-in probe that has one, by the probe's name.
using ProbeKnees = std::map<std::string, std::uint64_t, std::less<>>;
ProbeKnees probe_knees(const Recording& recording, const EventTable& events);

struct FittedSize {
  std::string subject;
  std::string key;
  std::string value;
  bool differs = false;       // from the core's
  std::string guessed_since;  // empty if it was measured
};

// The figures that these knees give. Where a knee is within its error of what `core` has, that is
// kept.
std::vector<FittedSize> sizes_from(const ProbeKnees& knees, const CoreConfig& core);

}  // namespace m1pmu
