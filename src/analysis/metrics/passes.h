#pragma once

#include <optional>
#include <vector>

#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

// The count of `event` for a formula over the events `all`, when different runs counted different
// events and may have done different amounts of work. It is the median of the runs that counted all
// of them. If there are none, each count is divided by its own run's instructions (or else cycles),
// and scaled to the median run. Returns nothing if the runs have neither.
std::optional<double> count_across_passes(const Event& event, const std::vector<Event>& all,
                                          const Measurement& measurement);

}  // namespace m1pmu
