#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/trace.h"
#include "recording/annotation.h"

namespace m1pmu {

// The numbers of a loop's instructions: a set in which the run could get from each to each of the
// others without a return. They are sorted, so the first is the header, where the loop was first
// entered. It includes the instructions of inner loops.
using TracedLoop = std::vector<std::uint32_t>;

// Finds the loops, each before those nested in it. They follow from the branches that were taken
// and not from the layout. So a rare block that the compiler moved out of line belongs to its loop,
// and the jump back from it is not another loop.
std::vector<TracedLoop> find_traced_loops(std::span<const TracedInstruction> code);

// The instructions' numbers in the order of the listing: by symbol, in the order in which the
// symbols first ran, and then by address. All the instructions of a loop stay together, at its
// lowest address.
std::vector<std::uint32_t> listing_order(std::span<const TracedInstruction> code,
                                         std::span<const AnnotatedInstruction> located,
                                         std::span<const TracedLoop> loops);

}  // namespace m1pmu
