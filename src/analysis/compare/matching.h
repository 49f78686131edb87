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

// Whether an event counts enough, somewhere, to have a behaviour.
bool shows_behaviour(std::span<const RateCell> column);

// From 0, for nothing in common, to 1, for equal rates wherever both were measured.
double similarity_of(std::span<const RateCell> a, std::span<const RateCell> b);

// Row n of both tables must be the same code. Ids play no part.
std::vector<BehaviourGroup> match_by_behaviour(const RateTable& a, const RateTable& b);

}  // namespace m1pmu
