#include "pmu/library/thread_meter.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "pmu/module.h"

namespace m1pmu {
namespace {

thread_local std::uint64_t number_of_thread = 0;

// Gives the thread a unique number. gettid() would cost a system call in each region, and a
// pthread_t is reused by later threads and by a forked child.
std::uint64_t number_this_thread() {
  static std::atomic<std::uint64_t> last{0};
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { number_of_thread = 0; });
  if (number_of_thread == 0) number_of_thread = ++last;
  return number_of_thread;
}

Topology within_affinity(Topology topology) {
  for (Cpu& cpu : topology.cpus) cpu.online = cpu.online && cpu.allowed;
  return topology;
}

// A bank is left out of a region if it has no events, or if it has failed since the last start from
// zero.
bool takes_part(const BankCounts& counts) { return !counts.totals.empty() && !counts.failure; }

void clear(BankCounts& counts) {
  std::fill(counts.totals.begin(), counts.totals.end(), 0);
  counts.failure.reset();
}

template <typename Step>
void note_failure_of(BankCounts& counts, const Step& step) {
  try {
    if (takes_part(counts)) step();
  } catch (const Error& error) {
    counts.failure = error.failure();
  }
}

}  // namespace

ThreadMeter::ThreadMeter(std::string_view list, const ThreadMeterOptions& options)
    : thread_(number_this_thread()) {
  const Topology topology = read_topology();
  MeterTarget target{
      .table = std::make_shared<EventTable>(find_chip(topology.chip_name().value_or("m1"))),
      .apple_cpu = topology.apple_silicon()};
  if (options.tenure == LeaseTenure::Life || needs_counters(list))
    open_hardware(topology, options, target);
  plan_ = std::make_shared<MeterPlan>(list, std::move(target), software_, hardware_);
  counts_ = plan_->no_counts();
}

void ThreadMeter::open_hardware(const Topology& topology, const ThreadMeterOptions& options,
                                MeterTarget& target) {
  const Topology usable = options.core || options.cpu ? topology : within_affinity(topology);
  const auto take_core_of = [&](const Cpu& cpu) {
    target.core = cpu.core;
    core_name_ = topology.apple_silicon() ? topology.core_name(cpu) : "unknown";
  };
  std::vector<int> cpus;
  // A sandbox may hide /sys and /proc, and perf can still count there.
  if (!usable.online().empty()) {
    const Cpu& chosen = usable.choose_cpu(options.core, options.cpu);
    take_core_of(chosen);
    cpus = choose_counting_cpus(usable, options.core, options.cpu).cpus;
    if (cpus.empty()) cpus = within_affinity(usable).online();
  }

  if (target.apple_cpu && !options.perf_only) {
    std::vector<int> leased;
    try {
      leased = query_module(open_module()).leased_cpus;
      if (options.tenure == LeaseTenure::Region) {
        hardware_ = &module_.emplace(topology.chip(), cpus, options.tenure);
      } else {
        const Cpu& cpu = topology.choose_cpu(options.core, options.cpu, leased);
        hardware_ = &module_.emplace(topology.chip(), std::vector{cpu.number}, options.tenure);
        take_core_of(cpu);
      }
      target.pmu.name = "apple_module";  // makes is_apple() true, so Apple's event names apply
      return;
    } catch (const Error& error) {
      // Perf cannot count on a leased CPU either.
      if (options.cpu && std::ranges::count(leased, *options.cpu) > 0) throw;
      target.advice = "The module is not in use: " + error.failure().message;
    }
  }
  target.pmu = pmu_serving(find_perf_pmus(), cpus);
  hardware_ = &perf_.emplace(*target.table, target.pmu);
  if (options.tenure == LeaseTenure::Life && !cpus.empty() && cpus != allowed_cpus())
    confined_.emplace(cpus);
}

void ThreadMeter::require_own_thread() const {
  if (number_of_thread == thread_) return;
  throw Error(ErrorKind::Usage,
              "a meter counts only the thread that made it. Give each thread, and each forked "
              "child, its own");
}

void ThreadMeter::start(From from) {
  require_own_thread();
  if (state_ == State::Counting)
    throw Error(ErrorKind::Usage, "this meter has a region open already. Stop it first");
  if (from == From::Zero || state_ == State::Unused) {
    clear(counts_.software);
    clear(counts_.hardware);
  }
  note_failure_of(counts_.hardware, [&] { hardware_->prepare(); });
  state_ = State::Counting;
  // Start the hardware counters last and stop them first, so that they do not count the work of
  // reading the software events.
  if (takes_part(counts_.software)) {
    software_.prepare();
    software_.start();
  }
  if (takes_part(counts_.hardware)) hardware_->start();
}

void ThreadMeter::stop() {
  require_own_thread();
  if (state_ != State::Counting)
    throw Error(ErrorKind::Usage, "this meter has no region open. Start it first");
  if (takes_part(counts_.hardware)) hardware_->stop();
  if (takes_part(counts_.software)) software_.stop();
  state_ = State::Unused;  // in case recording a failure below runs out of memory
  note_failure_of(counts_.hardware, [&] { hardware_->add_counts(counts_.hardware.totals); });
  note_failure_of(counts_.software, [&] { software_.add_counts(counts_.software.totals); });
  state_ = State::Stopped;
}

void ThreadMeter::abandon() noexcept {
  // A forked child shares the parent's perf events, and must leave them running.
  if (state_ == State::Counting && number_of_thread == thread_ && takes_part(counts_.hardware))
    hardware_->stop();
  state_ = State::Unused;
}

const MeterCounts& ThreadMeter::counts() const {
  if (state_ == State::Stopped) return counts_;
  throw Error(ErrorKind::Usage,
              state_ == State::Counting
                  ? "this meter is still counting. Stop it before reading it"
                  : "this meter has counted nothing yet. Start and stop it first");
}

std::optional<std::uint64_t> ThreadMeter::so_far(const MeterEntry& entry) {
  if (entry.refusal || number_of_thread != thread_) return std::nullopt;
  if (entry.is_software()) return software_.so_far(entry.place);
  return perf_ && takes_part(counts_.hardware) ? perf_->so_far(entry.place) : std::nullopt;
}

}  // namespace m1pmu
