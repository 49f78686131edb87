#include "experiment/doctor/lease_checks.h"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "chip/events.h"
#include "experiment/doctor/counter_checks.h"
#include "host/perf_event.h"

namespace m1pmu {
namespace {

constexpr std::uint64_t kStretchTurns = 500'000;

// Checks that counting survives a task switch. It counts a spin loop before and after
// `interruption`, which returns how many more such loops it ran itself. The instructions must be
// within 1% above those of the loops, and each programmable counter must go on counting its event.
Check check_survival(const TestedPmu& pmu, const Lease& lease, std::string_view what,
                     const std::function<std::uint64_t()>& interruption) {
  if (!pmu.survey.working.has(kInstructionCounter)) return check_skipped("counter 1 is dead");
  Selection selection;
  selection.fill(EventTable(pmu.survey.chip).cycles().id);
  std::uint64_t stretches = 2;
  const std::uint64_t switches = lease.switches();
  const std::optional<CounterValues> values = pmu.count(selection, [&] {
    spin(kStretchTurns);
    stretches += interruption();
    spin(kStretchTurns);
  });
  if (lease.switches() == switches) {
    return check_failed(fmt::format("the module saw no task switch during {}", what));
  }
  if (!values)
    return check_failed(fmt::format("the registers were not as they were left after {}", what));

  const std::uint64_t expected = stretches * kStretchTurns * kSpinInstructions;
  const std::uint64_t counted = (*values)[kInstructionCounter].value_or(0);
  const std::string seen =
      fmt::format("loops of {} instructions read as {} across {}", expected, counted, what);
  if (counted < expected || counted > expected + expected / 100) return check_failed(seen);
  const std::uint64_t cycles = (*values)[kCycleCounter].value_or(0);
  for (const Counter counter : kProgrammableCounters.list()) {
    const std::uint64_t count = (*values)[counter].value_or(cycles);
    if (count >= cycles - cycles / 10) continue;
    return check_failed(
        fmt::format("counter {} read {} of {} cycles across {}", counter, count, cycles, what));
  }
  return check_passed(seen);
}

// The sleep is long enough for the core to be powered down, which wipes the PMU's registers. That
// idle state has a target residency of 10 ms.
Check check_sleep(const TestedPmu& pmu, const Lease& lease) {
  return check_survival(pmu, lease, "a sleep", [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
    return 0;
  });
}

// A rival thread inherits this thread's affinity, and so competes for its one CPU. The rival's
// instructions must not be counted.
Check check_preemption(const TestedPmu& pmu, const Lease& lease) {
  constexpr std::uint64_t kMostStretches = 5000;
  std::atomic<std::uint64_t> rival_turns = 0;
  const std::jthread rival([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) ++rival_turns;
  });
  bool preempted = false;
  Check check = check_survival(pmu, lease, "a preemption", [&] {
    const std::uint64_t before = rival_turns;
    std::uint64_t stretches = 0;
    for (; rival_turns == before && stretches < kMostStretches; ++stretches) spin(kStretchTurns);
    preempted = rival_turns != before;
    return stretches;
  });
  if (preempted || check.status == CheckStatus::Skipped) return check;
  return check_skipped("the scheduler never preempted this thread");
}

// A refused MRS reads as zero here, and PMCR0 is never zero while it gives EL0 access.
bool has_pmu_access() { return HardwareRegisters().read(PmuRegister::Pmcr0) != 0; }

Check check_isolation() {
  bool reached = false;
  std::thread([&] { reached = has_pmu_access(); }).join();
  if (reached) return check_failed("another thread on the leased CPU could read the PMU");
  return check_passed("another thread on the leased CPU is refused");
}

Check check_perf_reservation(const TestedPmu& pmu, const Lease& lease) {
  const std::optional<PerfPmu> perf = find_perf_pmu(lease.cpu());
  if (!perf) return check_passed("perf has no driver here to compete with");
  if (!lease.reserved_against_perf()) return check_failed("the module did not reserve the PMU");
  PerfGroup rival({});
  if (rival.try_add(perf->instructions) != 0)
    return check_skipped("perf may not be used: see above");

  // Enable the event before the run. Enabling a pinned event makes perf reload the cycle counter,
  // which would spoil a run in progress.
  ioctl(rival.leader(), PERF_EVENT_IOC_ENABLE, 0);
  const bool counts = pmu.count({}, [] { spin(kStretchTurns); }).has_value();
  const std::optional<PerfReading> reading = rival.read();
  if (reading && reading->counts[0] != 0)
    return check_failed("a perf event counted during the lease");
  if (!counts) return check_failed("a waiting perf event disturbed the counters");
  return check_passed("a pinned perf event is kept off");
}

// An overflow could hang the core if PMCR0 enables the interrupt of a counter that perf does not
// own, or selects an interrupt mode that Linux has no handler for.
Check check_interrupt_mode(const TestedPmu& pmu) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const std::uint64_t control = pmu.registers.read(PmuRegister::Pmcr0);
  const std::uint64_t mode = control & pmcr0::kInterruptMode;
  const std::uint64_t pmis = pmcr0::pmi(all_counters_but(CounterMask::of(kCycleCounter)));
  if ((control & pmis) != 0 || (mode != 0 && mode != pmcr0::kFiqMode)) {
    return check_failed(
        fmt::format("PMCR0 is {:#x}, in which an overflow would go unhandled", control));
  }
  return check_passed(fmt::format("PMCR0 is {:#x}: no overflow can go unhandled", control));
}

Check check_release(int cpu) {
  const ScopedAffinity pinned({cpu});
  const RefusedAccessGuard guard;
  if (has_pmu_access()) return check_failed("the PMU stayed open after the lease ended");
  return check_passed("the PMU is closed again after the lease");
}

void run_self_tests(Lease& lease, const Chip& chip, std::vector<Check>& checks) {
  TestedPmu pmu{lease.registers(), spin, {chip, kAllCounters}};
  std::vector<SelfTest> tests = counter_tests(pmu);
  tests.insert(tests.end(),
               {{"sleep", [&] { return check_sleep(pmu, lease); }},
                {"preemption", [&] { return check_preemption(pmu, lease); }},
                {"isolation", check_isolation},
                {"perf-reservation", [&] { return check_perf_reservation(pmu, lease); }},
                {"interrupt-mode", [&] { return check_interrupt_mode(pmu); }}});
  std::optional<Error> loss;
  for (const SelfTest& test : tests) {
    Check check;
    if (!loss) check = run_self_test(test);
    if (!loss) loss = lease.loss();
    // Once access is lost, every test would fail for that reason alone.
    if (loss) check = check_skipped("access was lost");
    check.name = test.name;
    checks.push_back(check);
  }
  checks.push_back(loss ? Check{"access-kept", CheckStatus::Failed, loss->what()}
                        : Check{"access-kept", CheckStatus::Ok, "bit 30 stayed set throughout"});
}

}  // namespace

std::vector<Check> check_leased_cpu(int cpu, const Chip& chip) {
  std::optional<Lease> lease;
  try {
    lease.emplace(cpu);
  } catch (const Error& error) {
    return {{"lease", CheckStatus::Failed, error.what()}};
  }
  std::vector<Check> checks = {{"lease", CheckStatus::Ok, "bit 30 of PMCR0 opens the PMU to EL0"}};
  run_self_tests(*lease, chip, checks);
  lease.reset();
  checks.push_back(run_self_test({"release", [&] { return check_release(cpu); }}));
  return checks;
}

}  // namespace m1pmu
