#pragma once

#include <string_view>

#include "chip/events.h"
#include "chip/planner.h"

namespace m1pmu {

// Where the events of a Meter go. A region runs once, so they must fit one pass.
class MeterPlan {
 public:
  // Throws Usage, naming the events that clash.
  MeterPlan(const Chip& chip, CounterMask working, std::string_view events);
  MeterPlan(const MeterPlan&) = delete;
  MeterPlan& operator=(const MeterPlan&) = delete;

  // Cycles, instructions, and then the others in the order asked.
  const Pass& placements() const { return placements_; }
  // An index into placements(). Throws Usage if the event is not there.
  std::size_t find(std::string_view event) const;

 private:
  Chip chip_;
  EventTable table_{chip_};
  Pass placements_;
};

}  // namespace m1pmu
