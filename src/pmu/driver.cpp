#include "pmu/driver.h"

#include <fmt/format.h>

#include "base/error.h"

namespace m1pmu {
namespace {

// The bits of PMCR0 that are checked after a run. IMODE, IACT and PMC0's PMI bit are left out,
// because perf sets them for the event with which the lease reserves the PMU. So are the
// undocumented bits, whose values are unknown.
constexpr std::uint64_t kCheckedPmcr0 =
    pmcr0::kRunning | pmcr0::kStopOnPmi |
    pmcr0::pmi(kProgrammableCounters | CounterMask::of(kInstructionCounter));

std::uint64_t overflow_value(const Chip& chip) { return std::uint64_t{1} << chip.overflow_bit; }

// Perf reloads a counter to half its overflow value. No run counts that far, so such a count means
// that perf wrote the counter.
std::uint64_t implausible_count(const Chip& chip) { return overflow_value(chip) / 2; }

}  // namespace

std::uint64_t selector_value(const Chip& chip, const Selection& selection, PmuRegister which) {
  std::uint64_t value = 0;
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    const SelectorField field = selector_field(chip, counter);
    const EventId id = selection[counter];
    if (id.value > field.most) {
      throw Error(ErrorKind::Usage,
                  fmt::format("event {:#04x} does not fit this chip's {}-bit selectors", id.value,
                              chip.selector_bits));
    }
    if (field.which != which || !reachable_counters(chip).has(counter)) continue;
    value |= std::uint64_t{id.value} << field.shift;
  }
  return value;
}

void PmuDriver::prepare(const Selection& selection, std::optional<std::uint64_t> freeze_after) {
  const std::uint64_t pmesr0 = selector_value(chip_, selection, PmuRegister::Pmesr0);
  const std::uint64_t pmesr1 = selector_value(chip_, selection, PmuRegister::Pmesr1);
  if (freeze_after && *freeze_after >= implausible_count(chip_)) {
    throw Error(ErrorKind::Usage, fmt::format("{} cycles are too many for a {}-bit counter",
                                              *freeze_after, chip_.counter_bits));
  }
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    start_[counter] = counter_start(counter);
  }
  if (freeze_after) start_[kCycleCounter] = overflow_value(chip_) - *freeze_after;

  registers_.write(PmuRegister::Pmcr0, pmcr0::kStopped);
  registers_.write(PmuRegister::Pmcr1, pmcr1::kUserOnly);
  registers_.write(PmuRegister::Pmesr0, pmesr0);
  registers_.write(PmuRegister::Pmesr1, pmesr1);
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    if (!reachable_counters(chip_).has(counter)) continue;
    registers_.write(counter_register(counter), start_[counter]);
  }

  // Read the selectors back. One that dropped bits of its id would count another event, so its
  // counter is treated as not counting.
  pmesr0_ = registers_.read(PmuRegister::Pmesr0);
  pmesr1_ = registers_.read(PmuRegister::Pmesr1);
  counting_ = CounterMask::of(kCycleCounter) | CounterMask::of(kInstructionCounter);
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    const SelectorField field = selector_field(chip_, counter);
    const EventId held = field.in(field.which == PmuRegister::Pmesr0 ? pmesr0_ : pmesr1_);
    if (held && held == selection[counter]) counting_ = counting_ | CounterMask::of(counter);
  }
  counting_ = counting_ & working_;
}

bool PmuDriver::has_overflowed() {
  return start_[kCycleCounter] != 0 &&
         (registers_.read(counter_register(kCycleCounter)) & overflow_value(chip_)) != 0;
}

std::optional<CounterValues> PmuDriver::collect(std::optional<std::uint64_t> closing_pmcr0) {
  CounterValues values;
  bool intact = true;
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    if (!counting_.has(counter)) continue;
    const std::uint64_t end = registers_.read(counter_register(counter));
    const std::uint64_t count = counter_difference(chip_, start_[counter], end);
    intact = intact && count < implausible_count(chip_);
    values[counter] = count;
  }
  // Clear the preloaded counter. An overflow bit that stayed set would raise an interrupt when perf
  // next enables interrupts.
  if (start_[kCycleCounter] != 0) registers_.write(counter_register(kCycleCounter), 0);
  if (closing_pmcr0 && (*closing_pmcr0 & pmcr0::kInterruptMode) != 0) intact = false;
  if (!intact || !controls_intact()) return std::nullopt;
  return values;
}

bool PmuDriver::controls_intact() {
  const std::uint64_t filters = pmcr1::user(working_) | pmcr1::kernel(working_);
  return (registers_.read(PmuRegister::Pmcr0) & kCheckedPmcr0) == pmcr0::kStopped &&
         (registers_.read(PmuRegister::Pmcr1) & filters) == pmcr1::user(working_) &&
         registers_.read(PmuRegister::Pmesr0) == pmesr0_ &&
         registers_.read(PmuRegister::Pmesr1) == pmesr1_;
}

}  // namespace m1pmu
