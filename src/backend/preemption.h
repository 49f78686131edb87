#pragma once

#include <cstdint>

namespace m1pmu {

// Decides which runs a task switch has spoilt. Counts survive a switch, but caches and predictors
// do not, so such a run is taken again. On a busy machine, though, a run longer than a time slice
// is switched out every time. It is kept once retaking has failed, provided that it ran so long
// between switches that warming up again was a small part of it.
class PreemptionPolicy {
 public:
  static constexpr int kRetakes = 3;
  // Refilling Firestorm's 2048 lines of L1D from L2, one at a time, takes about 3% of this.
  static constexpr std::uint64_t kLongStretchCycles = 1'000'000;

  bool spoils(std::uint64_t switches, std::uint64_t cycles) {
    const bool long_stretches = cycles / (switches + 1) >= kLongStretchCycles;
    if (switches == 0) {
      if (long_stretches) retakes_ = 0;
      return false;
    }
    if (!long_stretches) return true;
    if (retakes_ == kRetakes) return false;
    ++retakes_;
    return true;
  }

 private:
  int retakes_ = 0;  // since the last long run that went undisturbed
};

}  // namespace m1pmu
