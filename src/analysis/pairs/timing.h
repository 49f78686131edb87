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
//
// Latencies are whole numbers, so an event that counts cycles or stalls can pass for a hit. A
// control does the same work twice, as a dependent chain and as independent instructions. Any event
// that differs between the two therefore follows time, and not work.
struct Timing {
  std::size_t controls = 0;  // how many controls have a slow enough side to be used
  IdSet tested;              // the events that a control read at both speeds, and instructions
  IdSet follows_time;
  MachineNoise noise = MachineNoise::Low;
  std::vector<std::string> dropped;  // the controls whose two sides ran at about the same speed
};

// From all the controls of a recording.
Timing learn_timing(const Recording& recording);

// The Timing for each part of a recording. Files joined by `cat` keep their verdicts, because each
// part is judged by its own controls if it has any.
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
