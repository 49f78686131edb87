#pragma once

#include <cstddef>
#include <span>

#include "analysis/rates/rate_table.h"

namespace m1pmu {

// How two events compare over the same measurements.
struct Agreement {
  std::size_t active = 0;     // measurements in which either event is active
  std::size_t agreeing = 0;   // those of them in which the rates are within the tolerance
  std::size_t apart = 0;      // measurements in which the rates clearly differ
  std::size_t doubtful = 0;   // those in which they differ, but scatter could be why
  std::size_t one_sided = 0;  // those that have only one of the events

  bool told_apart() const;
  // Not being told apart is not enough: a measurement that is missing or scattered may hide a
  // difference.
  bool same_event() const;
  bool near_copy() const;
};

Agreement compare_events(std::span<const RateCell> a, std::span<const RateCell> b);

// Whether a count is just the cycles under another id. Both may be totals, rates or gains.
bool follows_cycles(double count, double cycles);

}  // namespace m1pmu
