#pragma once

#include <optional>

#include "analysis/instructions/pipe_layout.h"

namespace m1pmu {

// The pipes of a form whose entry has its throughput. While a blocker keeps its pipes full, the
// form's uops go elsewhere if they can, so only those that cannot add time. It asks only for the
// mixes that can matter, and gives nothing if one of them was never run.
std::optional<PipeUsage> find_pipe_usage(const PipeLayout& layout, const Entry& form,
                                         const TimeMix& time);

}  // namespace m1pmu
