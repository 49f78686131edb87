#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/pairs/conflicts.h"
#include "analysis/pairs/event_map.h"
#include "analysis/rules/explain.h"

namespace m1pmu {

// All that a recording and an event table say of one event.
struct CatalogueEntry {
  Event event;
  bool measured = false;
  bool counted = false;
  Explanation explanation;
  std::vector<Move> moves;  // by verdict
  std::optional<CounterMask> measured_counters;
  std::vector<Conflict> conflicts;  // with the table, or among its counters
  // A few measurements that show the event well: both sides of the pairs that change it most, or
  // else those in which it is highest.
  std::vector<Located> examples;
  // If its name is only the best guess among several ids: all of them.
  std::vector<EventId> chosen_among;

  // Where a driver may put it. A counter outside the table's mask can count, but nobody knows how
  // well, so a measurement only narrows a mask that the table is sure of.
  CounterMask usable_counters() const;
};

// The events that counted or have a name, sorted by id. They point into `recording` and `pairs`.
std::vector<CatalogueEntry> catalogue_events(const Recording& recording,
                                             std::span<const PairResult> pairs,
                                             const Explanations& explanations,
                                             const EventTable& table);

}  // namespace m1pmu
