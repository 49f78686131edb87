#pragma once

#include <cstdint>

#include "backend/backend.h"

namespace m1pmu {

// Decides whether a preempted run is dropped. Counts survive a task switch, but caches and
// predictors do not, so such a run is normally taken again. On a busy machine, though, a run longer
// than a time slice is always preempted. After a few retries it is kept, provided that it ran so
// long between switches that warming up again was a small part of it.
class PreemptionPolicy {
 public:
  static constexpr int kRetakes = 3;
  // A preempted run may be kept if it averaged this many cycles between task switches. Refilling
  // the 2048 lines of Firestorm's L1D from L2, one at a time, takes about 3% of that.
  static constexpr std::uint64_t kLongStretchCycles = 1'000'000;

  // A rough figure for the kernel's part of a fault, which the counters leave out.
  static constexpr std::uint64_t kFaultCycles = 10'000;

  // `sleeps` says that the thread gives up the CPU before each run, on purpose.
  explicit PreemptionPolicy(bool sleeps = false) : sleeps_(sleeps) {}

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

  void mark(std::uint64_t switches, Reading& reading) {
    if (sleeps_ && switches-- == 0) {
      reading.disturbed = true;  // the sleep ended before the thread was switched out
      return;
    }
    const std::uint64_t cycles =
        reading.counts[kCycleCounter].value_or(0) + reading.handled_faults * kFaultCycles;
    if (spoils(switches, cycles)) reading.disturbed = true;
    if (switches > 0) reading.preempted = true;
  }

 private:
  bool sleeps_;
  int retakes_ = 0;  // the retries since the last long run that was not preempted
};

}  // namespace m1pmu
