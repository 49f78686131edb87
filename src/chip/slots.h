#pragma once

#include <array>

#include "chip/unit.h"

namespace m1pmu {

// How many uops a core can take in a cycle: in all, and in each unit.
struct CoreSlots {
  int width = 0;
  std::array<int, kExecutionUnits.size()> pipes{};  // 0 where they are not known
  int load_store_pipes = 0;                         // the pipes that take loads, stores or both

  int pipes_of(ExecutionUnit unit) const { return pipes.at(static_cast<std::size_t>(unit)); }
};

}  // namespace m1pmu
