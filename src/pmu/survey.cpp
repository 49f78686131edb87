#include "pmu/survey.h"

#include <fmt/format.h>

#include <bit>

#include "base/error.h"
#include "chip/events.h"
#include "pmu/driver.h"
#include "pmu/fields.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kSurveyTurns = 1000;
constexpr std::uint16_t kLastByteId = 0xff;

// The counters of `watched` that change during a short loop. It cannot use PmuDriver, which needs
// the very widths and working counters that are being looked for.
CounterMask moving_counters(Registers& registers, const Spin& spin, CounterMask watched,
                            std::uint64_t pmesr0, std::uint64_t pmesr1) {
  registers.write(PmuRegister::Pmcr0, pmcr0::kStopped);
  registers.write(PmuRegister::Pmcr1, pmcr1::kUserOnly);
  registers.write(PmuRegister::Pmesr0, pmesr0);
  registers.write(PmuRegister::Pmesr1, pmesr1);
  std::array<std::uint64_t, kCounterCount> before{};
  for (const Counter counter : watched.list()) {
    before[counter] = registers.read(counter_register(counter));
  }
  registers.write(PmuRegister::Pmcr0, pmcr0::running(watched));
  spin(kSurveyTurns);
  registers.write(PmuRegister::Pmcr0, pmcr0::kStopped);
  CounterMask moving;
  for (const Counter counter : watched.list()) {
    if (registers.read(counter_register(counter)) == before[counter]) continue;
    moving = moving | CounterMask::of(counter);
  }
  return moving;
}

Error useless_pmu(std::string_view seen) {
  return {ErrorKind::Access,
          fmt::format(
              "{}. Try `m1pmu measure --backend perf`, and report it with `m1pmu doctor --json`",
              seen)};
}

}  // namespace

int measure_counter_bits(Registers& registers) {
  // Writing all ones sets the overflow bit, which is harmless while no PMI is enabled.
  registers.write(PmuRegister::Pmcr0, pmcr0::kStopped);
  registers.write(counter_register(kInstructionCounter), ~std::uint64_t{0});
  const std::uint64_t held = registers.read(counter_register(kInstructionCounter));
  registers.write(counter_register(kInstructionCounter), 0);
  return static_cast<int>(std::bit_width(held));
}

std::optional<int> measure_selector_bits(Registers& registers, const Spin& spin) {
  // Bits 23:16 of PMESR0 are PMC4's if selectors have 8 bits, and PMC3's if they have 16.
  constexpr CounterMask kWatched = CounterMask::of(3) | CounterMask::of(4);
  const CounterMask idle = moving_counters(registers, spin, kWatched, 0, 0);
  for (std::uint64_t id = 1; id <= kLastByteId; ++id) {
    const CounterMask moving = moving_counters(registers, spin, kWatched, id << 16, 0);
    const bool narrow = moving.has(4) && !idle.has(4);
    const bool wide = moving.has(3) && !idle.has(3);
    if (narrow != wide) return narrow ? 8 : 16;
  }
  return std::nullopt;
}

CounterMask find_working_counters(Registers& registers, const Spin& spin, const Chip& chip) {
  const CounterMask reachable = reachable_counters(chip);
  const auto moved_by = [&](EventId id) {
    Selection everywhere;
    everywhere.fill(id);
    return moving_counters(registers, spin, reachable,
                           selector_value(chip, everywhere, PmuRegister::Pmesr0),
                           selector_value(chip, everywhere, PmuRegister::Pmesr1));
  };
  // The cycle event should move every counter at once. A counter is called dead only if no other id
  // moves it either.
  CounterMask working = moved_by(EventTable(chip).cycles().id);
  for (std::uint16_t id = 1; id <= kLastByteId && working != reachable; ++id) {
    working = working | moved_by({id});
  }
  return working;
}

CounterMask PmuSurvey::dead() const { return reachable_counters(chip) & all_counters_but(working); }

PmuSurvey survey_pmu(Registers& registers, const Spin& spin, const Chip& chip) {
  PmuSurvey survey{chip};
  const std::optional<int> selector_bits = measure_selector_bits(registers, spin);
  if (chip.name == unknown_chip().name) {
    constexpr int kFewestCounterBits = 40;
    const int counter_bits = measure_counter_bits(registers);
    if (counter_bits < kFewestCounterBits || !selector_bits) {
      throw useless_pmu("this unknown part's counters or selectors are not like those of M1 to M5");
    }
    survey.chip.counter_bits = counter_bits;
    survey.chip.overflow_bit = counter_bits - 1;
    survey.chip.selector_bits = *selector_bits;
  } else if (selector_bits && selector_bits != chip.selector_bits) {
    // With the wrong width, ids would be written to other counters' selectors.
    throw useless_pmu(fmt::format("this PMU has {}-bit selectors, where {} should have {}",
                                  *selector_bits, chip.name, chip.selector_bits));
  }
  survey.working = find_working_counters(registers, spin, survey.chip);
  if (!survey.working.has(kCycleCounter)) throw useless_pmu("the cycle counter does not count");
  if (!survey.working.has(kInstructionCounter)) {
    throw useless_pmu("the instruction counter does not count");
  }
  return survey;
}

PmuSurvey survey_pmu(Lease& lease, const Chip& chip) {
  std::optional<PmuSurvey> survey;
  try {
    survey = survey_pmu(lease.registers(), spin, chip);
  } catch (const Error&) {
    lease.throw_if_lost();
    throw;
  }
  lease.throw_if_lost();
  return *survey;
}

}  // namespace m1pmu
