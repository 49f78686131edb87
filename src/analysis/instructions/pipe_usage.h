#pragma once

#include <optional>

#include "analysis/instructions/pipe_layout.h"

namespace m1pmu {

// The pipes of a form whose entry has its throughput, by the method of uops.info. A few copies of
// the form run among many copies of a blocker. A uop that can go to another pipe adds no time, and
// one that is confined to the blocker's pipes adds its cycles divided by their number.
//
// Only the mixes that can matter are asked for: a set is skipped if it is too narrow for the form's
// throughput, or if the form does not use a set that contains it. Returns nothing if one of those
// mixes was never run.
std::optional<PipeUsage> find_pipe_usage(const PipeLayout& layout, const Entry& form,
                                         const TimeMix& time);

}  // namespace m1pmu
