#include "pmu/mock_registers.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace m1pmu {

MockRegisters::MockRegisters(const Chip& chip, Affinity affinity)
    : chip_(chip), affinity_(std::move(affinity)) {
  kernel_write(PmuRegister::Pmcr0, pmcr0::kStopped);
  kernel_write(PmuRegister::Pmcr1, pmcr1::kUserOnly);
}

std::uint64_t MockRegisters::read(PmuRegister which) {
  require_user_access();
  return kernel_read(which);
}

void MockRegisters::write(PmuRegister which, std::uint64_t value) {
  require_user_access();
  kernel_write(which, value);
}

std::uint64_t MockRegisters::kernel_read(PmuRegister which) const {
  return values_[static_cast<std::size_t>(which)];
}

void MockRegisters::kernel_write(PmuRegister which, std::uint64_t value) {
  if (which <= PmuRegister::Pmc9) value &= low_bits(chip_.counter_bits);
  values_[static_cast<std::size_t>(which)] = value;
}

void MockRegisters::count(EventId id, std::uint64_t times, Privilege privilege) {
  if (!id || frozen()) return;
  for (Counter counter = kFirstProgrammable; counter < kCounterCount; ++counter) {
    if (selected(counter) == id && counts(counter, privilege) && affinity_(id).has(counter)) {
      add(counter, times);
    }
  }
}

void MockRegisters::count_instructions(std::uint64_t times, Privilege privilege) {
  if (!frozen() && counts(kInstructionCounter, privilege)) add(kInstructionCounter, times);
}

void MockRegisters::count_cycles(std::uint64_t times, Privilege privilege) {
  if (frozen() || !counts(kCycleCounter, privilege)) return;
  add(kCycleCounter, std::min(times, cycles_until_freeze().value_or(times)));
}

EventId MockRegisters::selected(Counter counter) const {
  const SelectorField field = selector_field(chip_, counter);
  return field.in(kernel_read(field.which));
}

bool MockRegisters::running() const {
  return (kernel_read(PmuRegister::Pmcr0) & pmcr0::enable(kAllCounters)) != 0;
}

bool MockRegisters::frozen() const {
  const std::uint64_t control = kernel_read(PmuRegister::Pmcr0);
  if ((control & pmcr0::kStopOnPmi) == 0) return false;
  for (Counter counter = 0; counter < kCounterCount; ++counter) {
    if ((control & pmcr0::pmi(CounterMask::of(counter))) != 0 && overflowed(counter)) return true;
  }
  return false;
}

std::optional<std::uint64_t> MockRegisters::cycles_until_freeze() const {
  constexpr std::uint64_t kArmed = pmcr0::kStopOnPmi | pmcr0::pmi(CounterMask::of(kCycleCounter));
  if ((kernel_read(PmuRegister::Pmcr0) & kArmed) != kArmed) return std::nullopt;
  if (overflowed(kCycleCounter)) return 0;
  return (std::uint64_t{1} << chip_.overflow_bit) - kernel_read(counter_register(kCycleCounter));
}

void MockRegisters::require_user_access() const {
  if ((kernel_read(PmuRegister::Pmcr0) & pmcr0::kUserAccess) != 0) return;
  throw Error(ErrorKind::Access, "access to the PMU was lost: PMCR0's bit 30 is clear");
}

bool MockRegisters::overflowed(Counter counter) const {
  return (kernel_read(counter_register(counter)) >> chip_.overflow_bit & 1) != 0;
}

bool MockRegisters::counts(Counter counter, Privilege privilege) const {
  const CounterMask mask = CounterMask::of(counter);
  const std::uint64_t filter =
      privilege == Privilege::User ? pmcr1::user(mask) : pmcr1::kernel(mask);
  return (kernel_read(PmuRegister::Pmcr0) & pmcr0::enable(mask)) != 0 &&
         (kernel_read(PmuRegister::Pmcr1) & filter) != 0;
}

void MockRegisters::add(Counter counter, std::uint64_t times) {
  kernel_write(counter_register(counter), kernel_read(counter_register(counter)) + times);
}

}  // namespace m1pmu
