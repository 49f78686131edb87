// What limits some code, and at which instruction, from its annotation and its measured cycles.
#pragma once

#include <optional>
#include <vector>

#include "recording/annotation.h"

namespace m1pmu {

// If the predicted cycles differ from the measured ones by more than this fraction, the model does
// not explain the code, and no limit is named.
inline constexpr double kLargestModelError = 0.15;
// A limit is named only if simulating the code without it saves at least this fraction of the time.
inline constexpr double kSmallestGain = 0.05;

inline bool is_gain(double cycles, double before) {
  return before > 0 && cycles <= (1 - kSmallestGain) * before;
}

// Each loop's share of the critical path, without the instructions of its inner loops.
std::vector<double> own_shares(const Annotation& annotation);
// Each loop's share of the critical path, with its inner loops.
std::vector<double> loop_shares(const Annotation& annotation);
// The indices of all loops, sorted by own_shares(), the largest first.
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
  // More than one limit is a tie: either lifting any one of them saves the same time, or time is
  // saved only when all of them are lifted together.
  std::vector<CoreLimit> limits;
  bool gain_only_together = false;
  std::optional<double> lifted_cycles;
  std::optional<AlikeInstructions>
      culprit;  // not set when the limit is the width, which every uop uses equally
};

// Names the limit whose lifting saves the most time, and the instructions most to blame for it.
// `cycles` are those that were counted, on hardware or else by the simulator.
Diagnosis diagnose(const Annotation& annotation, std::optional<double> cycles, bool simulated);

}  // namespace m1pmu
