#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/pairs/pairs.h"
#include "chip/events.h"

namespace m1pmu {

enum class ConflictKind {
  Name,      // it did not count what its name says
  Mask,      // it counted on other counters than the table gives
  Counters,  // its counters disagree with each other
};

std::string_view to_string(ConflictKind kind);

struct Conflict {
  EventId event;
  ConflictKind kind;
  std::string message;           // what was seen, of the event
  std::string pair;              // the one that the message names, if any
  std::optional<EventId> whole;  // the other event that it names, if any
};

// Checks the event table's names and masks against the pairs' results, whose verdicts did not use
// them. Sorted by id, with at most one conflict of each kind for an event.
std::vector<Conflict> find_conflicts(std::span<const PairResult> results, const EventTable& table);

}  // namespace m1pmu
