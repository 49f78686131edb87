#pragma once

#include <optional>
#include <span>
#include <vector>

#include "chip/planner.h"

namespace m1pmu {

struct FirstFitChoice {
  Event event;
  std::optional<Counter> counter;  // nothing if all of its counters were taken
  // Set if perf's driver, which has masks of its own, would put the event on a counter where it
  // does not count.
  std::optional<Counter> silent_in_perf;
};

bool any_silent_in_perf(std::span<const FirstFitChoice> choices);

// One pass as a group for perf, whose driver places events by masks of its own.
struct PerfOrder {
  std::vector<Event> events;  // in the order in which to open them
  bool padded = false;        // extra cycle events fill lower counters, to push an event up
  bool works = true;          // if false, no order makes the driver place them correctly
};

struct Plan {
  const Chip* chip = nullptr;
  std::vector<Pass> passes;
  std::vector<FirstFitChoice> first_fit;  // in the order given
  // The passes that first-fit allocation needs, if the events that it cannot place are tried again
  // in further passes.
  std::size_t first_fit_passes = 1;
  std::vector<std::vector<Event>> orders;  // for each pass, an order in which first fit works
  std::vector<PerfOrder> perf;             // one for each pass
};

// Cycles and instructions are added to every pass.
Plan make_plan(std::span<const Event> events, const EventTable& table);

// Throws Usage, naming a smallest set of events that clash, unless one pass takes them all.
void require_one_pass(std::span<const Event> events);

}  // namespace m1pmu
