#include "sim/machine/sim.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <mutex>

#include "backend/inputs.h"
#include "backend/window.h"
#include "base/text.h"
#include "host/affinity.h"
#include "model/figures.h"
#include "model/provenance.h"
#include "pmu/driver.h"
#include "sim/machine/chosen_core.h"
#include "sim/machine/emulator_supply.h"
#include "sim/machine/replay.h"
#include "sim/machine/runner.h"
#include "sim/machine/simulated_pmu.h"

namespace m1pmu {
namespace {

// Enough to tell a rate of 5% from none, and few enough to sweep a pair in a fraction of a second.
constexpr std::uint64_t kSimulatedRepetitions = 700;
// Enough for a walk from line to line to cover 1 MiB, and so to leave L1D.
constexpr std::uint64_t kSimulatedLongRepetitions = 20'000;
constexpr std::uint64_t kSimulatedUnroll = 100;
// Sessions that need more memory than this run one at a time, so that memory use does not grow with
// the number of host cores.
constexpr std::uint64_t kLargeMemory = 256 * kMiB;

// The parts of a simulated machine that every session shares.
struct SimulatedMachine {
  const Chip& chip;
  CoreType core_type;
  CoreConfig core;
  Wiring wiring;
  double noise;
  mutable std::mutex large_memory;
  mutable EmulatorSupply emulators;
};

// If m1pmu chose how far a pasted loop streams, bandwidth is made unlimited. Otherwise the loop's
// time would depend on which cache that arbitrary length happens to fit.
CoreConfig core_for_workload(CoreConfig core, const Workload& workload) {
  if (workload.has_assumed_length) {
    core.l2_bytes_per_cycle = core.memory_bytes_per_cycle = std::numeric_limits<unsigned>::max();
  }
  return core;
}

class SimSession final : public Session {
 public:
  SimSession(const SimulatedMachine& machine, const Workload& workload, std::uint64_t seed)
      : machine_(machine),
        workload_(workload),
        seed_(seed),
        inputs_(workload, seed),
        pmu_(machine.chip, machine.wiring,
             Noise(machine.noise, machine.core_type, derive_seed(seed, "noise"))),
        driver_(pmu_.registers(), machine.chip),
        emulator_(machine.emulators.take()),
        mailbox_(emulator_->map_data(layout::kMailbox, layout::kAlignment).data()),
        memory_bytes_(workload.memory.mapped_bytes(machine.core.page_bytes)) {
    emulator_->map_data(layout::kStack, layout::kStackBytes);
    if (memory_bytes_ == 0) return;
    const MemoryPlan& memory = workload.memory;
    if (memory_bytes_ * memory.regions > kLargeMemory)
      turn_ = std::unique_lock(machine.large_memory);
    for (std::uint64_t region = 0; region < memory.regions; ++region) {
      inputs_.add_region(emulator_->map_data(memory.base(region), memory_bytes_),
                         Inputs::Pages::LeftZero);
    }
    for (const DataSegment& block : memory.blocks)
      inputs_.add_segment(emulator_->map_segment(block), block);
    for (const Program& program : workload.programs) {
      for (const DataSegment& segment : program.linked->segments)
        inputs_.add_segment(emulator_->map_segment(segment), segment);
    }
  }

  // A session with large memory frees its emulator here, before the next such session may start.
  ~SimSession() override {
    if (!turn_) machine_.emulators.give_back(std::move(emulator_));
  }

  Reading run(const RunRequest& asked, Seconds timeout) override {
    const RunRequest request = as_simulated(asked);
    last_ =
        tracer_of(request) == nullptr ? lane_of(request.variant).runs.repeats(request) : nullptr;
    return last_ ? replay(*last_, request.selection) : simulate(request, timeout);
  }

  Recount recount() override {
    if (!last_) return {};
    return [this, record = last_](const Selection& events) { return replay(*record, events); };
  }

  std::shared_ptr<RunTracer> trace(const RunSize& size) override {
    tracer_ =
        std::make_shared<CoreTracer>(workload_, core_for_workload(machine_.core, workload_), size);
    return tracer_;
  }

 private:
  // A core, and the runs that it has had.
  struct Lane {
    std::optional<Core> core;
    SteadyRuns runs;
  };

  // A pasted loop's assumed memory is restored before every run, so that its runs repeat even if it
  // updates that memory in place. The harness's own programs have no memory to restore.
  RunRequest as_simulated(RunRequest request) const {
    if (workload_.has_assumed_memory) request.call.restores = 0;
    if (request.variant > Variant::Fake) request.call.restores.reset();
    return request;
  }

  CoreTracer* tracer_of(const RunRequest& request) const {
    const bool follows = tracer_ && !tracer_->is_finished() && request.variant == Variant::Real;
    return follows ? tracer_.get() : nullptr;
  }

  Reading simulate(const RunRequest& request, Seconds timeout) {
    pmu_.noise().start_run(!runners_.contains(request.variant));
    Runner& runner = runner_for(request.variant);
    Mailbox mailbox{};
    inputs_.before_run(request, mailbox);
    const bool is_random = workload_.program(request.variant).takes_random_input;
    if (!is_random) {
      // The code does not use these random values, but a function saves their registers on its
      // stack. Fixing them keeps memory the same from run to run, so that runs can be seen to
      // repeat.
      mailbox.seed = seed_;
      mailbox.chain_offset = 0;
    }
    std::memcpy(mailbox_, &mailbox, sizeof mailbox);
    // A simulated run covers only the start of a stream. On hardware the rest of it would have
    // evicted that start from L1D before the next run, so evict it here too.
    const std::uint64_t l1d_bytes = machine_.core.l1d.bytes;
    if (request.variant <= Variant::Fake && workload_.full_run_bytes > l1d_bytes)
      core_for(request.variant).warm(layout::kEnd - l1d_bytes, l1d_bytes);

    driver_.prepare(request.selection, request.freeze_after);
    try {
      runner.run(timeout, tracer_of(request));
    } catch (const CoreTracer::HasSeenEnough&) {
      return {};
    }
    std::memcpy(&mailbox, mailbox_, sizeof mailbox);
    RunRecord record{
        {}, request.freeze_after, mailbox.window_result, inputs_.after_run(request, mailbox)};
    const Reading reading = collect(record);

    if (std::optional<PmuTape> tape = pmu_.take_tape()) {
      record.tape = std::move(*tape);
      last_ = std::make_shared<RunRecord>(std::move(record));
    }
    Lane& lane = lane_of(request.variant);
    if (runner.memory_change() != 0 || request.call.restores) {
      (&lane == &real_ ? fake_ : real_).runs = {};
    }
    if (last_ && !is_random && !runner.read_timer()) {
      lane.runs.add(request, last_, {runner.memory_change(), core_for(request.variant).learnt()});
    } else {
      lane.runs = {};
    }
    return reading;
  }

  Reading replay(const RunRecord& record, const Selection& selection) {
    pmu_.noise().start_run(false);
    driver_.prepare(selection, record.freeze_after);
    pmu_.play(record.tape);
    return collect(record);
  }

  Reading collect(const RunRecord& record) {
    const auto counts =
        driver_.collect(record.freeze_after ? std::optional(record.window_result) : std::nullopt);
    return {.counts = counts.value_or(CounterValues{}), .disturbed = !counts, .call = record.call};
  }

  Runner& runner_for(Variant variant) {
    if (const auto found = runners_.find(variant); found != runners_.end()) return found->second;
    return runners_
        .try_emplace(variant, workload_, variant, machine_.chip, *emulator_, core_for(variant),
                     pmu_)
        .first->second;
  }

  // On hardware, runs are so long that what one side leaves in the caches hardly affects the other.
  // It would dominate a short simulated run, so there the fake side has a core of its own.
  Lane& lane_of(Variant variant) {
    return variant == Variant::Fake && !workload_.sets_iterations ? fake_ : real_;
  }

  Core& core_for(Variant variant) {
    std::optional<Core>& core = lane_of(variant).core;
    if (!core) {
      core.emplace(core_for_workload(machine_.core, workload_), derive_seed(seed_, "core"));
      for (std::uint64_t region = 0; region < workload_.memory.regions; ++region) {
        core->warm(workload_.memory.base(region), memory_bytes_);
      }
      for (const DataSegment& block : workload_.memory.blocks) core->warm(block.base, block.bytes);
    }
    return *core;
  }

  std::unique_lock<std::mutex> turn_;
  const SimulatedMachine& machine_;
  const Workload& workload_;
  std::uint64_t seed_;
  Inputs inputs_;
  SimulatedPmu pmu_;
  PmuDriver driver_;
  std::unique_ptr<Emulator> emulator_;
  std::byte* mailbox_;
  std::uint64_t memory_bytes_;
  Lane real_;
  Lane fake_;
  std::map<Variant, Runner> runners_;
  std::shared_ptr<const RunRecord> last_;  // null if the last run cannot be read again
  std::shared_ptr<CoreTracer> tracer_;
};

class SimBackend final : public Backend {
 public:
  SimBackend(const BackendOptions& options, ChosenCore chosen, const CoreConfig& core)
      : machine_{*chosen.chip, chosen.type, core, simulated_wiring(options), options.noise},
        source_(simulated_source(options, chosen)),
        model_(std::move(chosen.model)),
        shown_chip_(machine_.chip) {
    if (!options.scramble) return;
    shown_chip_ = unknown_chip();
    shown_chip_.counter_bits = machine_.chip.counter_bits;
    shown_chip_.overflow_bit = machine_.chip.overflow_bit;
    shown_chip_.selector_bits = machine_.chip.selector_bits;
  }

  const Source& source() const override { return source_; }
  const Chip& chip() const override { return shown_chip_; }
  bool chooses_counters() const override { return true; }
  bool may_count(EventId id) const override {
    const Wire* wire = machine_.wiring.find(id);
    return wire != nullptr && !wire->activities.empty();
  }
  std::size_t most_threads() const override { return allowed_cpus().size(); }

  Target target(Counting counting) const override {
    return {.window = counting == Counting::UntilOverflow
                          ? checked_pmcr0_window(pmcr0::kRunningUntilOverflow, pmcr0::kStopped)
                          : pmcr0_window(pmcr0::kRunning, pmcr0::kStopped),
            .page_size = machine_.core.page_bytes,
            .repetitions = kSimulatedRepetitions,
            .long_repetitions = kSimulatedLongRepetitions,
            .unroll = kSimulatedUnroll};
  }

  std::vector<std::string> assumptions(const Workload& workload) const override {
    const Program& program = workload.program(Variant::Real);
    Words code = program.body;
    code.insert(code.end(), program.linked->text.words.begin(), program.linked->text.words.end());
    std::vector<std::string> sentences;
    if (const auto taken_over = timings_taken_over(model_, code)) sentences.push_back(*taken_over);
    if (workload.has_assumed_length &&
        std::max(workload.full_run_bytes, workload.memory.bytes) > machine_.core.l1d.bytes) {
      sentences.emplace_back("bandwidth does not limit its streams; it does with '//@ iterations'");
    }
    return sentences;
  }

  std::vector<std::string> caveats(const Workload& workload) const override {
    std::vector<std::string> sentences;
    if (workload.keeps_registers || workload.enters_kernel) {
      sentences.emplace_back(
          "the simulator does not model unclaimed registers, whose cause is unknown, or the "
          "kernel; only a chip can show what 'keep' and 'enter-kernel' change");
    }
    if (workload.handler_window)
      sentences.emplace_back(
          "the cycles that a fault takes are a guess, and the kernel's are left out");
    return sentences;
  }

  std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) override {
    return std::make_unique<SimSession>(machine_, workload, seed);
  }

 private:
  SimulatedMachine machine_;
  Source source_;
  CoreModel model_;
  Chip shown_chip_;
};

}  // namespace

CoreConfig simulated_core(const BackendOptions& options) {
  return config_of(choose_core(options).model);
}

Wiring simulated_wiring(const BackendOptions& options) {
  const Wiring wiring(simulated_chip(options));
  return options.scramble ? wiring.scrambled(*options.scramble) : wiring;
}

std::unique_ptr<Backend> open_sim_backend(const BackendOptions& options, const CoreConfig& core) {
  return std::make_unique<SimBackend>(options, choose_core(options), core);
}

std::unique_ptr<Backend> open_sim_backend(const BackendOptions& options) {
  ChosenCore chosen = choose_core(options);
  const CoreConfig core = config_of(chosen.model);
  return std::make_unique<SimBackend>(options, std::move(chosen), core);
}

}  // namespace m1pmu
