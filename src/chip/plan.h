#pragma once

#include <optional>
#include <span>
#include <vector>

#include "chip/planner.h"

namespace m1pmu {

struct FirstFitChoice {
  Event event;
  std::optional<Counter> counter;  // nothing if all of its counters were taken
  // Where perf's driver, whose masks are its own, would put it, if it does not count there.
  std::optional<Counter> silent_in_perf;
};

bool any_silent_in_perf(std::span<const FirstFitChoice> choices);

// One pass as a group for perf, whose driver goes by masks of its own.
struct PerfOrder {
  std::vector<Event> events;  // in the order in which to open them
  bool padded = false;        // spare copies of cycles push an event on to its counter
  bool works = true;          // otherwise the driver's table leaves no way to place them
};

struct Plan {
  const Chip* chip = nullptr;
  std::vector<Pass> passes;
  std::vector<FirstFitChoice> first_fit;   // in the order given
  std::size_t first_fit_passes = 1;        // if what it leaves out is tried again, and so on
  std::vector<std::vector<Event>> orders;  // one a pass, in which first-fit allocation works
  std::vector<PerfOrder> perf;             // one a pass
};

// Cycles and instructions are added to every pass.
Plan make_plan(std::span<const Event> events, const EventTable& table);

// Throws Usage, naming a smallest set of events that clash, unless one pass takes them all.
void require_one_pass(std::span<const Event> events);

}  // namespace m1pmu
