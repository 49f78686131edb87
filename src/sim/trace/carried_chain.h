#pragma once

#include "sim/trace/stretches.h"

namespace m1pmu {

// The dependency chain that a loop carries, from the longest series of consecutive turns in any
// stretch. `loop` has the sorted numbers of its instructions, the header first. Returns nothing if
// there are too few turns.
std::optional<CarriedChain> find_carried_chain(const std::vector<Stretches::Stretch>& stretches,
                                               std::span<const std::uint32_t> loop,
                                               const CoreConfig& core);

}  // namespace m1pmu
