#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/profile/causes.h"
#include "analysis/profile/flow.h"

namespace m1pmu {

// A few samples fall outside the usual range of delays, so paths of these lengths are followed.
inline constexpr int kShortestSkidPath = kLeastSkid - 2;
inline constexpr int kLongestSkidPath = kMostSkid + 2;

// An instruction that may have caused samples.
struct Suspect {
  Spot spot = 0;
  // If not 0, the suspect is an instruction of unknown code, which ran this many before `spot`.
  int hidden = 0;
  float odds = 1;  // as CauseOdds gives them
};

// One way in which a suspect's sample can have reached an arrival.
struct SkidPath {
  std::uint32_t suspect = 0;
  float odds = 1;  // less if there is a reason to doubt this way
  std::uint32_t first_choice = 0;
  std::uint8_t choices = 0;
  std::uint8_t delay = 0;
  bool guessed = false;  // some edge of it is guessed
};

// All the paths to the arrivals of one event.
struct SkidPaths {
  struct ToArrival {
    std::uint32_t arrival = 0;
    Spot spot = 0;
    double samples = 0;
    std::size_t first = 0;  // in `paths`
    std::size_t end = 0;
  };
  std::vector<ToArrival> arrivals;  // those whose code was read
  std::vector<SkidPath> paths;
  std::vector<Suspect> suspects;
  // Each is twice a WayIn::choice, plus one if that branch is itself the suspect. The two cases are
  // fitted apart, since a mispredicted branch tends not to go its usual way.
  std::vector<std::uint32_t> choices;
};

// Follows the control flow backwards from each arrival, and lists each path to an instruction that
// can cause the event. `running` has the samples of events such as cycles, which show what code
// ran.
SkidPaths find_paths(const ProfileEntry& profile, std::span<const std::uint32_t> arrivals,
                     std::span<const ArrivalCaller> callers, CauseOdds cause,
                     const SampleDensity& running, ControlFlow& flow);

}  // namespace m1pmu
