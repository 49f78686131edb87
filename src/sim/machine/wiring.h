#pragma once

#include <cstdint>
#include <vector>

#include "chip/chip.h"
#include "chip/counters.h"
#include "sim/model/activity.h"

namespace m1pmu {

// One event of a simulated chip: the truth that a sweep tries to find.
struct Wire {
  EventId id;
  CounterMask counters;              // it reads zero on all others
  std::vector<Activity> activities;  // it counts their sum
  EventId original;                  // its id before any scrambling

  std::uint64_t count(const ActivityCounts& counts) const;
};

// Which id counts what.
class Wiring {
 public:
  explicit Wiring(const Chip& chip);

  // The same events under other ids and on other counters. Ids that shared a high byte still do.
  Wiring scrambled(std::uint64_t seed) const;

  // Sorted by id.
  const std::vector<Wire>& wires() const { return wires_; }
  // Null for an id that counts nothing.
  const Wire* find(EventId id) const;

 private:
  void sort();

  std::vector<Wire> wires_;
};

}  // namespace m1pmu
