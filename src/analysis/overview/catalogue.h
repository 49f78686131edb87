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
  std::vector<Conflict> conflicts;  // with the event table, or between its counters
  // A few measurements that show the event well: both sides of the pairs that change it most, or
  // else those in which it is highest.
  std::vector<Located> examples;
  // If its name is only the best guess among several ids, this lists all of those ids.
  std::vector<EventId> chosen_among;

  // The counters on which a driver may put the event. An event can count outside the table's mask,
  // but nobody knows how reliably. So where the table's mask is certain, a measurement can narrow
  // it but not widen it.
  CounterMask usable_counters() const;
};

// The events that counted or have a name, sorted by id. They point into `recording` and `pairs`.
std::vector<CatalogueEntry> catalogue_events(const Recording& recording,
                                             std::span<const PairResult> pairs,
                                             const Explanations& explanations,
                                             const EventTable& table);

}  // namespace m1pmu
