#pragma once

#include <optional>
#include <vector>

#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

// The count of `event` that can be set against the others of `all`, where runs counted different
// events and may have done different amounts of work. It is from the runs that have them all. If
// there are none, it is taken relative to the instructions of its own runs, or else their cycles.
// Nothing if the runs have neither.
std::optional<double> count_across_passes(const Event& event, const std::vector<Event>& all,
                                          const Measurement& measurement);

}  // namespace m1pmu
