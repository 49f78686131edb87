#pragma once

#include <cstddef>

#include "analysis/verdict.h"
#include "recording/recording.h"

namespace m1pmu {

// What the controls of a recording say about which events follow how long the code ran.
struct Timing {
  std::size_t controls = 0;  // those whose speeds differ enough to learn from
  IdSet tested;              // read at both speeds of one of them; and instructions
  IdSet follows_time;
  ScatterCause scatter_cause = ScatterCause::Code;  // by how steadily the other events read
};

Timing learn_timing(const Recording& recording);

}  // namespace m1pmu
