#include "experiment/doctor/counter_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "chip/events.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kTestTurns = 50'000;
constexpr CounterMask kPmesr1Counters{0x3c0};

bool is_unknown_part(const TestedPmu& pmu) { return pmu.survey.chip.name == unknown_chip().name; }

// Each counter's minimum over a few runs of a loop, since an interrupt can only raise a count.
std::optional<CounterValues> least_counts(const TestedPmu& pmu, EventId everywhere,
                                          std::uint64_t turns) {
  constexpr int kRuns = 7;
  Selection selection;
  selection.fill(everywhere);
  std::optional<CounterValues> least;
  for (int run = 0; run < kRuns; ++run) {
    const std::optional<CounterValues> values = pmu.count(selection, [&] { pmu.spin(turns); });
    if (!values) continue;
    if (!least) least = values;
    for (Counter counter = 0; counter < kCounterCount; ++counter) {
      (*least)[counter] = std::min((*least)[counter], (*values)[counter]);
    }
  }
  return least;
}

Check never_undisturbed() { return check_failed("the control registers changed during every run"); }

bool about_equal(std::uint64_t count, std::uint64_t reference) {
  return std::abs(static_cast<double>(count) - static_cast<double>(reference)) <=
         0.01 * static_cast<double>(reference);
}

Check check_widths(TestedPmu& pmu) {
  Chip& chip = pmu.survey.chip;
  const int counter_bits = measure_counter_bits(pmu.registers);
  const std::optional<int> selector_bits = measure_selector_bits(pmu.registers, pmu.spin);
  if (!selector_bits) return check_skipped("no event makes PMC3 or PMC4 count");
  const std::string seen =
      fmt::format("{}-bit counters, {}-bit selectors", counter_bits, *selector_bits);
  if (is_unknown_part(pmu)) {
    chip = survey_pmu(pmu.registers, pmu.spin, chip).chip;
    return check_passed(seen + ", found by trial");
  }
  if (counter_bits == chip.counter_bits && selector_bits == chip.selector_bits)
    return check_passed(seen);
  // A counter that seems wider than expected is harmless. Its upper bits may just keep what was
  // written, and no run counts that far.
  const bool harmless = counter_bits > chip.counter_bits && selector_bits == chip.selector_bits;
  return check_failed(fmt::format("{}, where {} should have {} and {}", seen, chip.name,
                                  chip.counter_bits, chip.selector_bits),
                      harmless ? CheckStatus::Warning : CheckStatus::Failed);
}

Check check_every_counter(TestedPmu& pmu) {
  pmu.survey.working = find_working_counters(pmu.registers, pmu.spin, pmu.survey.chip);
  const CounterMask dead = pmu.survey.dead();
  if (dead.empty()) {
    return check_passed(is_unknown_part(pmu)
                            ? "0-7 count; 8 and 9 of an unknown part are left alone"
                            : "all ten count");
  }
  return check_failed(
      dead.size() == 1 ? fmt::format("counter {} is dead: no event moves it", to_string(dead))
                       : fmt::format("counters {} are dead: no event moves them", to_string(dead)));
}

Check check_pmesr1(const TestedPmu& pmu) {
  const CounterMask alive = pmu.survey.working & kPmesr1Counters;
  if (alive.empty()) return check_failed("none of counters 6-9, which PMESR1 selects for, counts");
  return check_passed(fmt::format("it selects the events of counters {}", to_string(alive)));
}

Check check_user_writes(const TestedPmu& pmu) {
  // The value is safe for both PMCR1 and PMC0, and prepare() never leaves it in either, so reading
  // it back proves that the write worked.
  const std::uint64_t filter = pmcr1::user(CounterMask::of(kCycleCounter));
  for (const PmuRegister which : {PmuRegister::Pmcr1, counter_register(kCycleCounter)}) {
    pmu.registers.write(which, filter);
    if (const std::uint64_t held = pmu.registers.read(which); held != filter) {
      return check_failed(fmt::format("{} read {:#x} after a write of {:#x}",
                                      which == PmuRegister::Pmcr1 ? "PMCR1" : "PMC0", held,
                                      filter));
    }
  }
  return check_passed("EL0 can write the control registers and the counters");
}

Check check_instructions(const TestedPmu& pmu) {
  if (!pmu.survey.working.has(kInstructionCounter)) return check_skipped("counter 1 is dead");
  // The difference of two loops leaves out the code around them.
  const std::optional<CounterValues> once = least_counts(pmu, {}, kTestTurns);
  const std::optional<CounterValues> twice = least_counts(pmu, {}, 2 * kTestTurns);
  if (!once || !twice) return never_undisturbed();
  const auto counted = static_cast<std::int64_t>((*twice)[kInstructionCounter].value_or(0) -
                                                 (*once)[kInstructionCounter].value_or(0));
  constexpr auto kExpected = static_cast<std::int64_t>(kTestTurns * kSpinInstructions);
  const std::string seen = fmt::format("{} instructions read as {}", kExpected, counted);
  if (counted == kExpected) return check_passed(seen);
  const bool close = std::abs(counted - kExpected) <= kExpected / 1000;
  return check_failed(seen, close ? CheckStatus::Warning : CheckStatus::Failed);
}

// Selects a fixed counter's event on every programmable counter. Those in the event's mask must
// agree with the fixed counter. The others must agree too or read zero, and never count something
// else.
Check check_against_fixed(const TestedPmu& pmu, const Event& event) {
  if (!event.id || !event.fixed_counter) return check_skipped("this part's event ids are unknown");
  const std::optional<CounterValues> values = least_counts(pmu, event.id, kTestTurns);
  if (!values) return never_undisturbed();
  const std::optional<std::uint64_t> reference = (*values)[*event.fixed_counter];
  if (!reference) return check_skipped(fmt::format("counter {} is dead", *event.fixed_counter));

  CounterMask agreeing;
  for (const Counter counter : (kProgrammableCounters & pmu.survey.working).list()) {
    const std::optional<std::uint64_t> count = (*values)[counter];
    if (count && about_equal(*count, *reference)) {
      agreeing = agreeing | CounterMask::of(counter);
    } else if (count != std::uint64_t{0} || event.counters.has(counter)) {
      return check_failed(fmt::format("{} read {} on counter {}, and {} on counter {}",
                                      event.label(), count ? std::to_string(*count) : "nothing",
                                      counter, *reference, *event.fixed_counter));
    }
  }
  if (agreeing.empty())
    return check_skipped(fmt::format("no counter that takes {} works", event.label()));
  const bool everywhere = agreeing == (kProgrammableCounters & pmu.survey.working);
  return check_passed(fmt::format("{} on {} agrees with counter {}{}", event.label(),
                                  to_string(agreeing), *event.fixed_counter,
                                  everywhere ? "" : "; the others read zero"));
}

Check check_stopping(const TestedPmu& pmu) {
  pmu.count({}, [&] { pmu.spin(kTestTurns); });
  const std::uint64_t before = pmu.registers.read(counter_register(kInstructionCounter));
  pmu.spin(kTestTurns);
  const std::uint64_t after = pmu.registers.read(counter_register(kInstructionCounter));
  if (after == before) return check_passed("stopped counters stay put");
  return check_failed(fmt::format("a stopped counter went from {} to {}", before, after));
}

}  // namespace

std::optional<CounterValues> TestedPmu::count(const Selection& selection,
                                              const std::function<void()>& work) const {
  PmuDriver driver(registers, survey.chip, survey.working);
  driver.prepare(selection);
  registers.write(PmuRegister::Pmcr0, pmcr0::running(reachable_counters(survey.chip)));
  work();
  registers.write(PmuRegister::Pmcr0, pmcr0::kStopped);
  return driver.collect();
}

std::vector<SelfTest> counter_tests(TestedPmu& pmu) {
  return {
      {"user-writes", [&] { return check_user_writes(pmu); }},
      {"widths", [&] { return check_widths(pmu); }},
      {"counters", [&] { return check_every_counter(pmu); }},
      {"pmesr1", [&] { return check_pmesr1(pmu); }},
      {"instructions", [&] { return check_instructions(pmu); }},
      {"stop", [&] { return check_stopping(pmu); }},
      {"same-event",
       [&] { return check_against_fixed(pmu, EventTable(pmu.survey.chip).cycles()); }},
      {"outside-mask",
       [&] { return check_against_fixed(pmu, EventTable(pmu.survey.chip).instructions()); }},
  };
}

}  // namespace m1pmu
