#pragma once

#include <cstddef>
#include <map>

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

// From all the controls of a recording.
Timing learn_timing(const Recording& recording);

// Recordings joined by `cat` keep their verdicts: each is judged by its own controls, if it has
// any.
class Timings {
 public:
  explicit Timings(const Recording& recording);

  const Timing& of(const Entry& entry) const;
  bool any_controls() const { return !by_section_.empty(); }

 private:
  std::map<std::size_t, Timing> by_section_;
  Timing of_the_rest_;
};

}  // namespace m1pmu
