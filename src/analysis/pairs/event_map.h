#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/pairs/pairs.h"

namespace m1pmu {

struct Move {
  const PairResult* pair;
  const Finding* finding;
};

// What all the pairs of a sweep show of one event.
struct MappedEvent {
  EventId event;
  // The pairs that change it, by verdict and then in their order.
  std::vector<Move> moves;
  // Where it counted in most pairs. Nothing unless it was tried on every counter.
  std::optional<CounterMask> counters;
  // Whether it is exact in at least half of the pairs that change it. All of them would be too
  // strict, because a pair with random branches makes any event scatter.
  bool exact = false;
  std::vector<EventId> same_as;  // measured in the same pairs, and equal to it in each
};

// The events that some pair changes, sorted by id. The map may not outlive the results.
std::vector<MappedEvent> map_events(std::span<const PairResult> results);

// The counters of each event that clearly counted in the pairs and was tried on every counter.
std::map<EventId, CounterMask> measured_counters(std::span<const PairResult> results);
std::map<EventId, CounterMask> measured_counters(const Recording& recording);

}  // namespace m1pmu
