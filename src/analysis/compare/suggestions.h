#pragma once

#include <vector>

#include "analysis/compare/diff.h"

namespace m1pmu {

// The names that a diff suggests for the side that has fewer named events, ready for an event
// table.
struct Suggestions {
  bool for_a = false;
  std::vector<Event> events;  // each marked as inferred
};

// Only an id that has no name, and matches exactly one on the other side, gets a suggestion.
Suggestions suggest_events(const Diff& diff, const EventTable& a, const EventTable& b);

}  // namespace m1pmu
