#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "chip/chip.h"
#include "chip/counters.h"
#include "pmu/fields.h"
#include "pmu/registers.h"

namespace m1pmu {

// What each counter counted. Nothing for one that had no event, or that does not work.
using CounterValues = std::array<std::optional<std::uint64_t>, kCounterCount>;

// The value that a counter starts a run with. PMC1-9 start above 0, so that if someone else resets
// one, it shows as a step backwards.
constexpr std::uint64_t counter_start(Counter counter) {
  return counter == kCycleCounter ? 0 : std::uint64_t{1} << 30;
}

// Programs the PMU for one run, and reads the run's counts. In between, the caller opens and
// closes the window: it writes pmcr0::running() (or kRunningUntilOverflow), then pmcr0::kStopped.
class PmuDriver {
 public:
  PmuDriver(Registers& registers, const Chip& chip, CounterMask working = kAllCounters)
      : registers_(registers), chip_(chip), working_(working & reachable_counters(chip)) {}

  // Writes every register that may be touched on this chip, and leaves the counters stopped. With
  // `freeze_after`, the cycle counter is preloaded to overflow after that many cycles. Throws
  // Usage, before any write, if an id is too wide for the chip's selectors or the cycles are too
  // many for its counters.
  void prepare(const Selection& selection, std::optional<std::uint64_t> freeze_after = {});

  // Whether a run with `freeze_after` has had that many cycles. Safe in a signal handler.
  bool has_overflowed();

  // Reads the counts. Returns nothing if someone else has written the PMU since prepare(), which it
  // detects by reading the controls back and by implausible counts. After a run with
  // `freeze_after`, pass what PMCR0 held just before the window closed. It neither throws nor
  // allocates.
  std::optional<CounterValues> collect(std::optional<std::uint64_t> closing_pmcr0 = {});

 private:
  bool controls_intact();

  Registers& registers_;
  Chip chip_;
  CounterMask working_;
  CounterMask counting_;
  std::uint64_t pmesr0_ = 0;
  std::uint64_t pmesr1_ = 0;
  std::array<std::uint64_t, kCounterCount> start_{};
};

// What PMESR0 or PMESR1 holds for a selection. Throws Usage if an id is too wide for the chip.
std::uint64_t selector_value(const Chip& chip, const Selection& selection, PmuRegister which);

// The number of events between two readings of a counter, even if it wrapped.
constexpr std::uint64_t counter_difference(const Chip& chip, std::uint64_t start,
                                           std::uint64_t end) {
  return (end - start) & low_bits(chip.counter_bits);
}

}  // namespace m1pmu
