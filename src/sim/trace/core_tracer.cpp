#include "sim/trace/core_tracer.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "model/dataflow.h"
#include "sim/trace/carried_chain.h"

namespace m1pmu {
namespace {

constexpr std::uint32_t kNotSeen = std::numeric_limits<std::uint32_t>::max();

constexpr std::array<std::pair<Activity, std::string_view>, 6> kTracedEvents = {{
    {Activity::Mispredict, "BRANCH_MISPRED_NONSPEC"},
    {Activity::RetiredLoadMiss, "L1D_CACHE_MISS_LD_NONSPEC"},
    {Activity::RetiredStoreMiss, "L1D_CACHE_MISS_ST_NONSPEC"},
    {Activity::RetiredDataTlbMiss, "L1D_TLB_MISS_NONSPEC"},
    {Activity::InstructionCacheMiss, "L1I_CACHE_MISS_DEMAND"},
    {Activity::OrderViolation, "ST_MEMORY_ORDER_VIOLATION_NONSPEC"},
}};

// How many repetitions to trace. A long run is cut short, since the rest would show nothing new.
std::uint64_t repetitions_to_follow(const Workload& workload, const RunSize& size) {
  constexpr double kEnoughInstructions = 300'000;
  // Repetitions are counted by their first address. That fails for a body with a single copy, which
  // may branch to its own start.
  const bool can_count = workload.calls_function || workload.unroll > 1;
  if (!can_count || size.windows > 1) return workload.repetitions();
  const double part =
      kEnoughInstructions / std::max(kEnoughInstructions, static_cast<double>(size.instructions));
  return std::llround(std::ceil(part * static_cast<double>(workload.repetitions())));
}

}  // namespace

CoreTracer::CoreTracer(const Workload& workload, const CoreConfig& config, const RunSize& size)
    : workload_(workload),
      program_(workload.program(Variant::Real)),
      config_(config),
      followed_(repetitions_to_follow(workload, size)),
      path_(config.width),
      stretches_(config, size, workload.repetitions(), followed_),
      numbers_(program_.code.size(), kNotSeen),
      seen_(1) {
  if (program_.on_fault) throw Error(ErrorKind::Refused, "code that faults cannot be traced");
  for (const CoreLimit limit : {CoreLimit::Chain, CoreLimit::Width, CoreLimit::FrontEnd})
    met_.insert(limit);
}

void CoreTracer::open_window(Core& core) {
  core_ = &core;
  opened_at_ = core.retired_until();
  events_ = {};
  if (followed_ < workload_.repetitions()) next_repetition_ = program_.first_copy;
  previous_ = kHarnessInstruction;
  stretches_.open_window(core);
  core.set_observer(this);
}

void CoreTracer::close_window(Core& core) {
  if (std::exchange(core_, nullptr) == nullptr) return;
  core.set_observer(nullptr);
  path_.settle();
  stretches_.close_window(core);
  trace_.cycles += core.retired_until() - opened_at_;
  trace_.repetitions += followed_;
}

void CoreTracer::begin_repetition() {
  if (begun_++ == followed_) {
    close_window(*core_);
    throw HasSeenEnough{};
  }
  const std::uint64_t period = program_.second_copy - program_.first_copy;
  next_repetition_ = program_.first_copy + begun_ % workload_.unroll * period;
}

// Numbers an instruction when it is first seen. For a function, the user's code is what was linked.
// For a snippet it is whatever has a source line. The rest is the harness.
std::uint32_t CoreTracer::first_number_at(Address pc) {
  if (pc >= program_.second_copy && pc < program_.end_of_copies) {
    const std::uint64_t period = program_.second_copy - program_.first_copy;
    return number_at(program_.first_copy + (pc - program_.first_copy) % period);
  }
  const auto holds_it = [&](const Program::LineSpan& span) {
    return pc >= span.begin && pc < span.end;
  };
  const bool is_users = workload_.calls_function
                            ? pc - program_.linked->base < program_.linked->text.bytes()
                            : std::ranges::any_of(program_.line_spans, holds_it);
  if (!is_users) return kHarnessInstruction;
  if (seen_.size() > limits::kAnnotatedInstructions) {
    throw Error(ErrorKind::Limit, fmt::format("it runs more than {} different instructions",
                                              limits::kAnnotatedInstructions));
  }
  seen_.push_back({pc, step_.prepared});
  return seen_.size() - 1;
}

std::uint32_t CoreTracer::number_at(Address pc) {
  std::uint32_t& number = numbers_[(pc - program_.base) / kInstructionBytes];
  if (number == kNotSeen) number = first_number_at(pc);
  return number;
}

void CoreTracer::note_successor() {
  Seen& before = seen_[std::exchange(previous_, step_.instruction)];
  if (std::exchange(before.last_successor, step_.instruction) != step_.instruction)
    before.successors.insert(step_.instruction);
}

void CoreTracer::started(const Prepared& prepared, const Outcome& outcome) {
  if (outcome.pc == next_repetition_) begin_repetition();
  step_ = {&prepared, outcome};
  step_.instruction = number_at(outcome.pc);
  ++seen_[step_.instruction].runs;
  if (step_.instruction != kHarnessInstruction) note_successor();
  path_.started(step_.instruction, prepared);
}

void CoreTracer::issued(const UopTiming& timing) {
  path_.issued(timing);
  const Uop& uop = timing.uop;
  Seen& seen = seen_[step_.instruction];
  if (timing.fused) {
    --work_[last_cost_.group];
  } else {
    seen.extra_latency += timing.cost.latency - uop.cost.latency;
  }
  last_cost_ = timing.cost;
  work_[timing.cost.group] += timing.cost.busy;
  step_.predicted |= timing.usable < timing.done;
  // Only the recorded stretches are run again, so only a limit that is met in one is worth lifting.
  if (!stretches_.is_recording()) return;
  if (timing.flushed) met_.insert(CoreLimit::Mispredicts);
  if (timing.issued > std::max(timing.ready, timing.earliest) ||
      step_.prepared->ordering.interval != 0)
    met_.insert(pipes_of(unit_of(uop)));
  if (uop.bytes != 0 && timing.done > timing.issued + timing.cost.latency)
    met_.insert(CoreLimit::Memory);
}

void CoreTracer::finished(const InstructionTiming& timing) {
  path_.finished(timing);
  seen_[step_.instruction].fused_runs += timing.fused ? 1 : 0;
  // In a pair that ends with an access, the access keeps its pipe, and the first uop needs none.
  if (timing.fused && timing.prepared.instruction.memory) --work_[group_before_];
  group_before_ = last_cost_.group;
  if (timing.holds_up_mapper && stretches_.is_recording()) met_.insert(CoreLimit::Mispredicts);
  stretches_.add(step_, *core_);
  for (std::size_t event = 0; event < kEventCount; ++event) {
    const std::uint64_t count = timing.counts[kTracedEvents[event].first];
    if (count != events_[event])
      seen_[step_.instruction].events[event] += count - std::exchange(events_[event], count);
  }
}

TracedInstruction CoreTracer::describe(std::uint32_t number) const {
  const Seen& seen = seen_[number];
  const Prepared& prepared = *seen.prepared;
  const Instruction& instruction = prepared.instruction;
  TracedInstruction traced{.address = seen.address,
                           .word = instruction.word,
                           .runs = seen.runs,
                           .uops = prepared.retired_uops,
                           .fused = 2 * seen.fused_runs > seen.runs,
                           .critical_cycles = path_.cycles()[number]};
  for (const Uop& uop : prepared.uops) {
    traced.pipes.push_back(uop.cost.pipes);
    const CoreLimit unit = pipes_of(unit_of(uop));
    if (std::ranges::count(traced.units, unit) == 0) traced.units.push_back(unit);
  }
  Dataflow alone(0);
  alone.add(prepared, {});
  for (const Register result : instruction.writes) {
    const double latency = static_cast<double>(alone.ready(result.id)) +
                           static_cast<double>(seen.extra_latency) / static_cast<double>(seen.runs);
    traced.latency = std::max(traced.latency.value_or(0), latency);
  }
  for (std::size_t event = 0; event < kEventCount; ++event) {
    if (seen.events[event] != 0)
      traced.events.emplace(kTracedEvents[event].second, seen.events[event]);
  }
  if (instruction.is_call()) {
    const std::size_t after = (seen.address - program_.base) / kInstructionBytes + 1;
    const bool ends_body = seen.address + kInstructionBytes == program_.second_copy;
    const std::uint32_t next =
        numbers_.at(ends_body ? (program_.first_copy - program_.base) / kInstructionBytes : after);
    if (next != kNotSeen && next != kHarnessInstruction) traced.successors.push_back(next - 1);
  } else if (instruction.branch != BranchKind::Return) {
    for (const std::uint32_t next : seen.successors) traced.successors.push_back(next - 1);
  }
  return traced;
}

// A Trace leaves the harness out, so its numbers are one less.
Trace CoreTracer::finish() {
  is_finished_ = true;
  stretches_.weigh(path_.cycles());
  for (std::uint32_t number = 1; number < seen_.size(); ++number)
    trace_.instructions.push_back(describe(number));
  if (!path_.cycles().empty()) trace_.harness_critical_cycles = path_.cycles().front();
  std::map<PipeMask, double> work;
  for (std::size_t group = 0; group < config_.costs.groups.size(); ++group) {
    if (work_[group] != 0)
      work[config_.costs.groups[group].pipes] += static_cast<double>(work_[group]);
  }
  for (const auto& [pipes, cycles] : work) trace_.work.push_back({pipes, cycles});
  for (const CoreLimit limit : all_core_limits()) {
    if (met_.has(limit)) trace_.limits_met.push_back(limit);
  }
  return std::move(trace_);
}

double CoreTracer::time_without(CoreLimits limits, std::span<const std::uint32_t> only) {
  std::vector<bool> is_lifted(seen_.size(), only.empty());
  for (const std::uint32_t number : only) is_lifted.at(number + 1) = true;
  return stretches_.time_without(limits, is_lifted);
}

std::optional<CarriedChain> CoreTracer::carried_chain(std::span<const std::uint32_t> loop) {
  std::vector<std::uint32_t> numbers(loop.begin(), loop.end());
  for (std::uint32_t& number : numbers) ++number;
  std::optional<CarriedChain> chain = find_carried_chain(stretches_.all(), numbers, config_);
  if (!chain) return chain;
  for (std::uint32_t& number : chain->instructions) --number;
  return chain;
}

}  // namespace m1pmu
