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

// Events that count together in one run, sorted by counter. If they are opened in this order, an
// allocator that takes the first free counter, as perf's and kperf's do, finds a counter for each.
using Pass = std::vector<Placement>;

// Places the events on counters in the fewest passes, of which there is always at least one. An
// event with a fixed counter goes on it in every pass, and any other is placed once. If its
// counters are not known, it gets the likeliest one that the other events can spare. The events of
// one metric (see Event::metrics) always share a pass, even if that takes more passes or puts an
// event in several.
std::vector<Pass> plan_passes(std::span<const Event> events);

Selection selection_of(const Pass& pass);

// A set of events that outnumber the counters that they can use between them.
struct Clash {
  std::vector<Event> events;
  CounterMask counters;
};

// A smallest set that cannot share a pass; nothing if one pass takes all the events.
std::optional<Clash> smallest_clash(std::span<const Event> events);

// The counter of each event, if each in turn takes the lowest free one that it can use. An event
// for which none is left gets nothing.
std::vector<std::optional<Counter>> first_fit(std::span<const Event> events);

}  // namespace m1pmu
