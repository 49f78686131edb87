#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "analysis/pairs/verdict.h"
#include "recording/recording.h"

namespace m1pmu {

// What the controls of a recording show: which events follow how long the code ran, and how noisy
// the machine was.
struct Timing {
  std::size_t controls = 0;  // those whose speeds differ enough to learn from
  IdSet tested;              // read at both speeds of one of them; and instructions
  IdSet follows_time;
  MachineNoise noise = MachineNoise::Low;
  std::vector<std::string> dropped;  // the controls whose two sides ran at about the same speed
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
