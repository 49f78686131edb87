// What limits some code, and at which instruction, from its annotation and its measured cycles.
#pragma once

#include <optional>
#include <vector>

#include "recording/annotation.h"

namespace m1pmu {

// A prediction that is further than this from the measurement does not explain it.
inline constexpr double kLargestModelError = 0.15;
// A limit is one whose lifting saves this much of the time.
inline constexpr double kSmallestGain = 0.05;

inline bool is_gain(double cycles, double before) {
  return before > 0 && cycles <= (1 - kSmallestGain) * before;
}

// The share of the critical path that each loop's own instructions have.
std::vector<double> own_shares(const Annotation& annotation);
// The same with those of its inner loops.
std::vector<double> loop_shares(const Annotation& annotation);
// All the loops, by their own shares, the largest first.
std::vector<std::size_t> hottest_loops(const Annotation& annotation);

// Instructions of one mnemonic and line, such as the copies that unrolling made.
struct AlikeInstructions {
  std::vector<std::size_t> members;
  std::size_t largest = 0;  // the member with the largest share
  double share = 0;         // of the critical path
  double misses = 0;        // of L1D and its TLB
  double flushes = 0;       // after a mispredict, or a load that ran ahead of its store
};

std::vector<AlikeInstructions> alike_instructions(const std::vector<AnnotatedInstruction>& code);

struct Diagnosis {
  const Annotation* annotation = nullptr;
  std::optional<double> measured_cycles;  // nothing if the counts are simulated too
  bool is_explained = true;

  // The rest is empty unless the model explains the code.
  std::vector<Lift> lifts;  // the fastest first
  // Several are a tie. Either each gains as much as the first, or they gain only together.
  std::vector<CoreLimit> limits;
  bool gain_only_together = false;
  std::optional<double> lifted_cycles;
  std::optional<AlikeInstructions>
      culprit;  // there is none for the width, of which every uop takes as much
};

// `cycles` are those that were counted, on hardware or else by the simulator.
Diagnosis diagnose(const Annotation& annotation, std::optional<double> cycles, bool simulated);

}  // namespace m1pmu
