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
  // If not 0, it stands for one that cannot be seen, and that ran this many before `spot`.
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
  bool guessed = false;  // as one of its WayIn is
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
  // Twice a WayIn::choice, plus one if the branch is the suspect: one that is mispredicted does not
  // go its usual way.
  std::vector<std::uint32_t> choices;
};

// `running` has the samples of the events that any code causes.
SkidPaths find_paths(const ProfileEntry& profile, std::span<const std::uint32_t> arrivals,
                     std::span<const ArrivalCaller> callers, CauseOdds cause,
                     const SampleDensity& running, ControlFlow& flow);

}  // namespace m1pmu
