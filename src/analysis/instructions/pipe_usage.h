#pragma once

#include <optional>

#include "analysis/instructions/pipe_layout.h"

namespace m1pmu {

// The pipes of a form with this throughput. While a blocker keeps its pipes full, the form's uops
// go elsewhere if they can, so only those that cannot add time. It asks only for the mixes that
// can matter, and gives nothing if one of them was never run.
std::optional<PipeUsage> find_pipe_usage(const PipeLayout& layout, double throughput,
                                         const TimeMix& time);

// For how many cycles each copy of a mix's subject holds one of the blocker's pipes.
double confined_cycles(const Mix& mix, double cycles, const Blocker& blocker);

}  // namespace m1pmu
