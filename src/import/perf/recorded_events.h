#pragma once

#include <optional>
#include <vector>

#include "import/perf/perf_header.h"
#include "import/perf/samples.h"

namespace m1pmu {

// The chip that a perf.data was recorded on; null for other CPUs than Apple's.
const Chip* recorded_chip(const PerfHeader& header);

// The events of a perf.data under m1pmu's names, with one part for each type of core. `core`
// applies to events that do not say which type they ran on. Software events go into the first part.
std::vector<ProfilePart> recorded_parts(const PerfHeader& header, const Chip* chip,
                                        std::optional<CoreType> core, const EventTable& table);

}  // namespace m1pmu
