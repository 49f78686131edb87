#pragma once

#include <span>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

struct Placement {
  Event event;
  Counter counter;
};

// Events that count together in one run, sorted by counter.
using Pass = std::vector<Placement>;

// Places each event once, in the fewest passes. An event with a fixed counter goes there in every
// pass, and there is always at least one pass.
std::vector<Pass> plan_passes(std::span<const Event> events);

Selection selection_of(const Pass& pass);

}  // namespace m1pmu
