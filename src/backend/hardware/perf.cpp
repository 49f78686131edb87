// Counts with perf_event_open. The parent process opens the events on the worker and reads them.
// The worker only enables and disables them, so it needs no permission to use perf.
#include <sys/resource.h>

#include <memory>

#include "backend/hardware/handler_share.h"
#include "backend/hardware/perf_plan.h"
#include "backend/hardware/preemption.h"
#include "backend/options.h"
#include "backend/window.h"
#include "backend/worker/worker.h"
#include "host/perf_probe.h"
#include "host/topology.h"

namespace m1pmu {
namespace {

std::uint64_t thread_switches() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return static_cast<std::uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
}

// This runs in the worker.
RunOutcome run_between_perf_calls(const RunRequest& request, LoadedWorkload& workload) {
  const std::uint64_t before = thread_switches();
  const CallOutcome call = workload.run(request);
  return {{.call = call, .handled_faults = workload.handled_faults()}, thread_switches() - before};
}

// Events that fit the PMU together, and their totals after the last run.
struct OpenGroup {
  PerfGroup events;
  std::vector<CounterMask> counters;
  PerfReading totals;
};

std::vector<OpenGroup> open_perf_groups(const std::vector<PerfSlot>& slots, pid_t process) {
  const PerfOptions options{.process = process};
  const auto try_add = [](OpenGroup& group, const PerfSlot& slot) {
    const int error = group.events.try_add(slot.event);
    if (error == 0) group.counters.push_back(slot.counters);
    return error;
  };
  const auto new_group = [&] { return OpenGroup{PerfGroup(options)}; };
  return fill_perf_groups(slots, options, new_group, try_add);
}

class PerfSession final : public Session {
 public:
  PerfSession(const Workload& workload, std::uint64_t seed, int cpu, const PerfPmu& pmu,
              const Chip& chip)
      : cpu_(cpu),
        pmu_(pmu),
        chip_(chip),
        worker_(workload, seed, cpu, [] { return run_between_perf_calls; }),
        preemption_(workload.enters_kernel) {}

  Reading run(const RunRequest& request, Seconds timeout) override {
    if (selection_ != request.selection) {
      groups_ =
          open_perf_groups(plan_perf_events(pmu_, chip_, request.selection), worker_.process());
      selection_ = request.selection;
    }
    Reading all;
    for (OpenGroup& group : groups_) {
      auto [reading, switches] = count_group(group, request, timeout);
      // Only the first group counts cycles.
      if (!reading.counts[kCycleCounter]) reading.counts[kCycleCounter] = all.counts[kCycleCounter];
      preemption_.mark(switches, reading);
      subtract_handler(reading, request, chip_, [&](const RunRequest& rehearsal) {
        return count_group(group, rehearsal, timeout).reading;
      });
      if (&group == &groups_.front()) all = reading;
      for (const CounterMask counters : group.counters) {
        for (const Counter counter : counters.list()) all.counts[counter] = reading.counts[counter];
      }
      all.call = reading.call;
      all.disturbed |= reading.disturbed;
      all.preempted |= reading.preempted;
    }
    return all;
  }

 private:
  RunOutcome count_group(OpenGroup& group, const RunRequest& request, Seconds timeout) {
    RunOutcome outcome = worker_.run(request, timeout, group.events.leader());
    const std::optional<PerfReading> totals = group.events.read();
    if (!totals) throw perf_counters_taken(cpu_);
    const PerfReading run = totals->since(group.totals);
    group.totals = *totals;
    Reading& reading = outcome.reading;
    for (std::size_t i = 0; i < group.counters.size(); ++i) {
      for (const Counter counter : group.counters[i].list())
        reading.counts[counter] = run.counts[i];
    }
    // A count that covers only part of the run is dropped, and never scaled.
    reading.disturbed = !run.complete();
    // A shorter run is not timed, because the time includes the kernel's part of the two ioctls and
    // the cycles do not.
    constexpr std::chrono::microseconds kShortestTimedRun{100};
    const std::chrono::nanoseconds time(run.running_ns);
    if (time >= kShortestTimedRun) reading.time = time;
    return outcome;
  }

  int cpu_;
  const PerfPmu& pmu_;
  const Chip& chip_;
  Worker worker_;
  std::optional<Selection> selection_;
  std::vector<OpenGroup> groups_;
  PreemptionPolicy preemption_;
};

class PerfBackend final : public Backend {
 public:
  PerfBackend(Source source, int cpu, PerfPmu pmu, const Chip& chip)
      : source_(std::move(source)), cpu_(cpu), pmu_(std::move(pmu)), chip_(chip) {}

  const Source& source() const override { return source_; }
  const Chip& chip() const override { return chip_; }
  bool chooses_counters() const override { return false; }

  Target target(Counting counting) const override {
    if (counting == Counting::WholeWindow) return {perf_window(host_sme()), host_page_size()};
    throw Error(ErrorKind::Refused,
                "perf cannot stop the counters at a given cycle. Use --backend native or sim");
  }

  std::vector<std::string> caveats(const Workload& workload) const override {
    if (!workload.keeps_registers) return {};
    return {
        "perf starts the counters with a system call after the set-up, which restores every "
        "register; only --backend native leaves them as 'keep' and the set-up had them"};
  }

  std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) override {
    return std::make_unique<PerfSession>(workload, seed, cpu_, pmu_, chip_);
  }

 private:
  Source source_;
  int cpu_;
  PerfPmu pmu_;
  Chip chip_;
};

#ifdef __aarch64__
constexpr bool kHostRunsSnippets = true;
#else
constexpr bool kHostRunsSnippets = false;
#endif

}  // namespace

std::unique_ptr<Backend> open_perf_backend(const BackendOptions& options) {
  if (!kHostRunsSnippets) {
    throw Error(ErrorKind::Access,
                "snippets are arm64 code, which this machine cannot run. Use --backend sim, or "
                "count whole programs with `m1pmu stat`");
  }
  const Topology topology = read_topology();
  topology.require_chip(options.chip);
  const Cpu& cpu = topology.choose_cpu(options.core, options.cpu);
  const PerfPmu pmu = probe_perf(cpu.number);

  Chip chip = topology.chip();
  if (chip.name == unknown_chip().name) chip.selector_bits = pmu.event_bits;
  Source source{.backend = "perf",
                .chip = std::string(chip.name),
                .core = topology.core_name(cpu),
                .seed = options.seed,
                .machine = topology.identity(cpu)};
  source.machine["perf_pmu"] = pmu.name;
  return std::make_unique<PerfBackend>(std::move(source), cpu.number, pmu, chip);
}

}  // namespace m1pmu
