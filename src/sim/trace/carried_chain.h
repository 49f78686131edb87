#pragma once

#include "sim/trace/stretches.h"

namespace m1pmu {

// The chain of a loop, from the most turns in a row that a stretch holds. `loop` has the sorted
// numbers of its instructions, the header first. Nothing if there are too few turns.
std::optional<CarriedChain> find_carried_chain(const std::vector<Stretches::Stretch>& stretches,
                                               std::span<const std::uint32_t> loop,
                                               const CoreConfig& core);

}  // namespace m1pmu
