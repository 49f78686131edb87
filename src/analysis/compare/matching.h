#pragma once

#include <cstddef>
#include <vector>

#include "analysis/rates/rate_table.h"

namespace m1pmu {

// Events of two tables that behave alike, as indices into RateTable::events(). More than one on a
// side means that the counts do not say which is which.
struct BehaviourGroup {
  std::vector<std::size_t> a;
  std::vector<std::size_t> b;
};

// Whether an event is above the silent level in any measurement. If not, it cannot be matched.
bool shows_behaviour(std::span<const RateCell> column);

// From 0, for nothing in common, to 1, for equal rates wherever both were measured.
double similarity_of(std::span<const RateCell> a, std::span<const RateCell> b);

// Matches events whose rates are similar over all measurements, whatever their ids. Two events are
// linked if each is the other's nearest, or almost as near, and linked events form a group. Row n
// of both tables must be the same code.
std::vector<BehaviourGroup> match_by_behaviour(const RateTable& a, const RateTable& b);

}  // namespace m1pmu
