#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/trace.h"
#include "recording/annotation.h"

namespace m1pmu {

// Instructions from each of which the run came back to each of the others, without a return.
// They are sorted, so the first is the header, at which the loop was first entered. Those of inner
// loops are among them.
using TracedLoop = std::vector<std::uint32_t>;

// A loop comes before those within it. They follow from the branches that were taken, so a rare
// block that the compiler moved away is a part of its loop, and a jump back to it is no loop.
std::vector<TracedLoop> find_traced_loops(std::span<const TracedInstruction> code);

// The numbers of the instructions, by symbol in the order in which those first ran, and then by
// address. A loop stands whole at its lowest address.
std::vector<std::uint32_t> listing_order(std::span<const TracedInstruction> code,
                                         std::span<const AnnotatedInstruction> located,
                                         std::span<const TracedLoop> loops);

}  // namespace m1pmu
