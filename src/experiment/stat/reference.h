#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "base/limits.h"
#include "base/mapping.h"

namespace m1pmu {

inline std::uint64_t whole_nanoseconds(Seconds time) {
  return std::chrono::round<std::chrono::nanoseconds>(time).count();
}

// Fixed pieces of work whose times show how fast the machine is at the moment. Stored runs did not
// take turns with new ones, so these show how far the machine has drifted in between. Each has a
// different bottleneck: the clock rate, the core's width (which a sibling thread shares), the
// kernel's paging, or memory latency.
//
// Their times are compared with those in recordings, so a workload whose work changes needs a new
// name.
class ReferenceWorkloads {
 public:
  ReferenceWorkloads();

  // Runs them all for about `budget` of CPU time, and at least once. Returns the mean nanoseconds
  // of each, by its name.
  std::map<std::string, std::uint64_t> time(Seconds budget);

 private:
  void chase_loads();

  Mapping memory_;
  std::uint64_t position_ = 1;
};

}  // namespace m1pmu
