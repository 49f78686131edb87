#pragma once

#include <optional>
#include <span>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

struct Placement {
  Event event;
  Counter counter;
};

// Events that count together in one run, sorted by counter. Opened in this order, they all find
// a place under an allocator that takes the first free counter, as perf's and kperf's do.
using Pass = std::vector<Placement>;

// Places each event once, in the fewest passes. An event with a fixed counter goes there in every
// pass, and there is always at least one pass. One whose counters are not known gets the likeliest
// that the others can spare. The events of one of Event::metrics share a pass, which may take more
// passes, and put an event in several.
std::vector<Pass> plan_passes(std::span<const Event> events);

Selection selection_of(const Pass& pass);

// More events than the counters that they can use between them.
struct Clash {
  std::vector<Event> events;
  CounterMask counters;
};

// A smallest set that cannot share a pass; nothing if one pass takes all the events.
std::optional<Clash> smallest_clash(std::span<const Event> events);

// The counter of each event if each in turn takes its lowest free one; nothing where none is left.
std::vector<std::optional<Counter>> first_fit(std::span<const Event> events);

}  // namespace m1pmu
