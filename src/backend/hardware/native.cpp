// Counts with MSR and MRS at EL0, under a lease from the module.
#include <memory>

#include "backend/hardware/handler_share.h"
#include "backend/hardware/preemption.h"
#include "backend/options.h"
#include "backend/window.h"
#include "backend/worker/worker.h"
#include "host/topology.h"
#include "pmu/driver.h"
#include "pmu/lease.h"
#include "pmu/module.h"
#include "pmu/survey.h"

namespace m1pmu {
namespace {

// The lease is released between snippets, so another program may take it briefly. The next snippet
// waits this long for it.
constexpr Seconds kLeaseWait{2};

Target hardware_target(const Window& window) {
  return {leaving_streaming_mode(window, host_sme()), host_page_size()};
}

// This runs in the worker.
Worker::Runner lease_for_runs(int cpu, const PmuSurvey& survey) {
  const auto lease = std::make_shared<Lease>(cpu, kLeaseWait);
  return [lease, survey](const RunRequest& request, LoadedWorkload& workload) {
    PmuDriver driver(lease->registers(), survey.chip, survey.working);
    driver.prepare(request.selection, request.freeze_after);
    const FaultHandler::HaveFrozen have_frozen = [&] { return driver.has_overflowed(); };
    const std::uint64_t before = lease->switches();
    const CallOutcome call = workload.run(request, have_frozen);
    const std::uint64_t switches = lease->switches() - before;
    const std::optional<CounterValues> values = driver.collect(
        request.freeze_after ? std::optional(workload.mailbox().window_result) : std::nullopt);
    lease->throw_if_lost();
    return RunOutcome{{.counts = values.value_or(CounterValues{}),
                       .disturbed = !values,
                       .time = window_time(workload.mailbox()),
                       .call = call,
                       .handled_faults = workload.handled_faults()},
                      switches};
  };
}

class NativeSession final : public Session {
 public:
  NativeSession(const Workload& workload, std::uint64_t seed, int cpu, const PmuSurvey& survey)
      : chip_(survey.chip),
        worker_(workload, seed, cpu, [&] { return lease_for_runs(cpu, survey); }),
        preemption_(workload.enters_kernel) {}

  Reading run(const RunRequest& request, Seconds timeout) override {
    RunOutcome outcome = worker_.run(request, timeout);
    preemption_.mark(outcome.switches, outcome.reading);
    subtract_handler(outcome.reading, request, chip_, [&](const RunRequest& rehearsal) {
      return worker_.run(rehearsal, timeout).reading;
    });
    return outcome.reading;
  }

 private:
  const Chip& chip_;
  Worker worker_;
  PreemptionPolicy preemption_;
};

class NativeBackend final : public Backend {
 public:
  NativeBackend(Source source, int cpu, const PmuSurvey& survey)
      : source_(std::move(source)), cpu_(cpu), survey_(survey) {}

  const Source& source() const override { return source_; }
  const Chip& chip() const override { return survey_.chip; }
  bool chooses_counters() const override { return true; }
  CounterMask working_counters() const override { return survey_.working & kProgrammableCounters; }

  Target target(Counting counting) const override {
    if (counting == Counting::WholeWindow) {
      const std::uint64_t running = pmcr0::running(reachable_counters(chip()));
      return hardware_target(timed_window(pmcr0_window(running, pmcr0::kStopped)));
    }
    if (chip().name == unknown_chip().name) {
      throw Error(ErrorKind::Refused,
                  "this part is in no table, and a counter overflow could hang it. Timelines need "
                  "a known chip");
    }
    return hardware_target(checked_pmcr0_window(pmcr0::kRunningUntilOverflow, pmcr0::kStopped));
  }

  std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) override {
    return std::make_unique<NativeSession>(workload, seed, cpu_, survey_);
  }

 private:
  Source source_;
  int cpu_;
  PmuSurvey survey_;
};

}  // namespace

std::unique_ptr<Backend> open_native_backend(const BackendOptions& options) {
  const ModuleInfo module = query_module(open_module());
  const Topology topology = read_topology();
  topology.require_chip(options.chip);
  const Cpu& cpu = topology.choose_cpu(options.core, options.cpu, module.leased_cpus);

  Lease lease(cpu.number);
  const PmuSurvey survey = survey_pmu(lease, topology.chip());
  Source source{.backend = "native",
                .chip = std::string(survey.chip.name),
                .core = topology.core_name(cpu),
                .seed = options.seed,
                .machine = topology.identity(cpu)};
  if (!survey.dead().empty()) source.machine["dead_counters"] = to_string(survey.dead());
  if (survey.chip.name == unknown_chip().name) {
    source.machine["counter_bits"] = std::to_string(survey.chip.counter_bits);
    source.machine["selector_bits"] = std::to_string(survey.chip.selector_bits);
  }
  return std::make_unique<NativeBackend>(std::move(source), cpu.number, survey);
}

}  // namespace m1pmu
