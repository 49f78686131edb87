#include "model/pipeline.h"

#include <algorithm>

namespace m1pmu {
namespace {

// How far fetch can run ahead of the mapper, and so hide its own delays.
constexpr Cycle kFetchLead = 4;
// Spent on restoring the register map after a flush.
constexpr Cycle kRewindCycles = 3;

}  // namespace

Pipeline::Pipeline(const CoreConfig& config, std::uint64_t seed)
    : config_(config),
      memory_(config, seed, tally_),
      branches_(config),
      pipes_(config.design),
      pools_{InOrderPool(config.renames),      InOrderPool(config.integer_registers),
             InOrderPool(config.fp_registers), InOrderPool(config.flag_registers),
             InOrderPool(config.load_queue),   InOrderPool(config.store_queue)},
      reorder_groups_(config.reorder_groups),
      schedulers_{Scheduler(config.integer_scheduler), Scheduler(config.load_store_scheduler),
                  Scheduler(config.simd_scheduler)} {}

const Prepared& Pipeline::prepare(std::uint32_t word) {
  const auto known = prepared_.find(word);
  if (known != prepared_.end()) {
    return known->second;
  }
  return prepared_.emplace(word, m1pmu::prepare(config_.design, decode(word))).first->second;
}

inline void Pipeline::hold_mapper(Cycle until, Activity reason) {
  if (until > map_.cycle) {
    tally_.add_cycles(reason, map_.cycle, until);
    map_ = {until, 0};
  }
}

inline void Pipeline::delay_fetch(unsigned cycles) {
  fetched_ = std::max(fetched_, map_.cycle - std::min(map_.cycle, kFetchLead)) + cycles;
}

inline void Pipeline::fetch(std::uint64_t pc) {
  const unsigned delay = memory_.fetch(pc, std::max(fetched_, map_.cycle));
  if (delay != 0) {
    delay_fetch(delay);
  }
  hold_mapper(fetched_, Activity::MapBubbleCycle);
}

// Returns whether the instruction opens a group of the reorder buffer.
inline bool Pipeline::wait_for_room(const Prepared& prepared) {
  const bool opens_group = prepared.retired_uops > group_room_;
  Cycle room = opens_group ? reorder_groups_.has_room_at(1) : 0;
  for (const auto need : prepared.resources) {
    room = std::max(room, pool(need.thing).has_room_at(need.amount));
  }
  hold_mapper(room, Activity::MapStallCycle);
  return opens_group;
}

inline bool Pipeline::fuses(const Prepared& prepared) const {
  if (prepared.ends == Fusion::None || previous_ == nullptr || previous_->starts != prepared.ends) {
    return false;
  }
  return prepared.ends == Fusion::FlagsThenBranch ||
         previous_->instruction.writes[0] == prepared.instruction.writes[0];
}

inline Cycle Pipeline::issue(const Uop& uop, const UopCost& cost, Cycle ready) {
  Scheduler& scheduler = schedulers_[static_cast<std::size_t>(unit_of(cost.pipes))];
  hold_mapper(scheduler.has_room_at(), Activity::MapDispatchStallCycle);
  const Cycle earliest = map_.cycle + kMapToIssue;
  const Cycle cycle = pipes_.first_free(cost.pipes, ready, earliest);
  pipes_.take(cost, cycle);
  if (cycle > earliest) {
    scheduler.hold(cycle);
  }
  count_issue(uop, cycle);
  tally_.add_cycles(Activity::SchedulerEmptyCycle, issued_until_, map_.cycle);
  issued_until_ = std::max(issued_until_, cycle + 1);
  return cycle;
}

Cycle Pipeline::ordered_start(const Prepared& prepared, const Outcome& outcome) const {
  const bool same_address = prepared.instruction.memory && outcome.address == ordered_.address;
  return same_address ? ordered_.next_at_address : ordered_.next;
}

Cycle Pipeline::run_access(const Prepared& prepared, const Uop& uop, const Outcome& outcome,
                           Cycle issued, Progress& progress) {
  const std::optional<MemoryAccess>& memory = prepared.instruction.memory;
  DataAccess access = {.address = outcome.address + uop.offset,
                       .bytes = uop.bytes,
                       .issue = issued,
                       .store = uop.role == UopRole::Store,
                       .non_temporal = memory && memory->non_temporal};
  if (uop.role == UopRole::Prefetch) {
    memory_.access(access);
    return issued + 1;
  }
  if (access.store) {
    store_loads_.record_store(access.address, access.bytes, issued);
  }
  const DataResult result = memory_.access(access);
  (access.store ? progress.store_misses : progress.load_misses) += result.cache_miss ? 1 : 0;
  progress.tlb_misses += result.tlb_miss ? 1 : 0;
  return result.done;
}

// A load that would pass a store to its bytes either waits, or is caught and run again.
inline Cycle Pipeline::load_start(const Uop& uop, const Outcome& outcome, Cycle ready,
                                  Progress& progress) {
  // A loaded pointer goes straight to the next load, a cycle before anything else can have it.
  if (uop.inputs[0] == last_load_.slot && uop.inputs[1] == kNoInput && ready == last_load_.ready) {
    --ready;
  }
  const Cycle store = store_loads_.store_issue(outcome.address + uop.offset, uop.bytes);
  if (store <= std::max(ready, map_.cycle + kMapToIssue)) {
    return ready;
  }
  if (!store_loads_.waits(outcome.pc)) {
    progress.violated_order = true;
    restart_fetch(store + 1, store + 1 + config_.mispredict_penalty);
    hold_mapper(fetched_, Activity::MapBubbleCycle);
  }
  return store;
}

inline void Pipeline::run_uops(const Prepared& prepared, const Outcome& outcome,
                               Progress& progress) {
  for (const Uop& uop : prepared.uops) {
    const bool ordered = prepared.ordering.interval != 0 && &uop == prepared.uops.data();
    const UopCost cost = uop.role == UopRole::Divide
                             ? division_cost(config_.design, outcome.quotient_bits)
                             : uop.cost;
    Cycle ready = inputs_ready(uop, ready_);
    if (ordered) {
      ready = std::max(ready, ordered_start(prepared, outcome));
    } else if (uop.role == UopRole::Load) {
      ready = load_start(uop, outcome, ready, progress);
    }

    const Cycle issued = issue(uop, cost, ready);
    const Cycle done = uop.bytes == 0 ? issued + cost.latency
                                      : run_access(prepared, uop, outcome, issued, progress);
    ready_[uop.outputs[0]] = done;
    ready_[uop.outputs[1]] = done;
    progress.done = std::max(progress.done, done);

    if (ordered) {
      ordered_ = {issued + prepared.ordering.interval,
                  issued + prepared.ordering.same_address_interval, outcome.address};
    } else if (uop.role == UopRole::Load) {
      last_load_ = {uop.outputs[0], done};
    }
  }
}

// The second instruction of a fused pair takes no pipe, and no time beyond that of the first.
void Pipeline::run_fused(const Uop& uop, Progress& progress) {
  const Uop& first = previous_->uops.front();
  for (const Slot input : uop.inputs) {
    const bool from_first = input == first.outputs[0] || input == first.outputs[1];
    progress.done = std::max(progress.done, ready_[input] + (from_first ? 0 : first.cost.latency));
  }
  ready_[uop.outputs[0]] = progress.done;
}

inline void Pipeline::retire(const Prepared& prepared, const Progress& progress, bool opens_group) {
  tally_.add_cycles(Activity::RetireIdleCycle, retired_until_, progress.done);
  retired_until_ = std::max(retired_until_, progress.done + 1);
  const Cycle cycle = retired_until_ - 1;

  tally_.add(prepared.at_retire, cycle);
  if ((progress.load_misses | progress.store_misses | progress.tlb_misses) != 0 ||
      progress.violated_order) {
    tally_.add(Activity::RetiredLoadMiss, cycle, progress.load_misses);
    tally_.add(Activity::RetiredStoreMiss, cycle, progress.store_misses);
    tally_.add(Activity::RetiredDataTlbMiss, cycle, progress.tlb_misses);
    tally_.add(Activity::OrderViolation, cycle, progress.violated_order ? 1 : 0);
  }

  for (const auto need : prepared.resources) {
    pool(need.thing).take(need.amount, retired_until_);
  }
  if (opens_group) {
    reorder_groups_.take(1, retired_until_);
    group_room_ = config_.group_uops;
  } else {
    reorder_groups_.keep_newest(retired_until_);
  }
  group_room_ -=
      prepared.ends_group ? group_room_ : std::min<unsigned>(group_room_, prepared.retired_uops);
}

void Pipeline::restart_fetch(Cycle flushed, Cycle resumes) {
  tally_.add(Activity::FetchRestart, flushed);
  tally_.add_cycles(Activity::MapRewindCycle, flushed, std::min(flushed + kRewindCycles, resumes));
  map_ = {std::max(map_.cycle, flushed), 0};
  fetched_ = std::max(fetched_, resumes);
}

void Pipeline::finish_branch(const Instruction& branch, const Outcome& outcome, Cycle resolved) {
  const Cycle retired = retired_until_ - 1;
  if (outcome.taken) {
    tally_.add(Activity::RetiredTakenBranch, retired);
    delay_fetch(1);
  }
  const BranchPredictor::Verdict verdict =
      branches_.resolve(branch, outcome.pc, outcome.taken, outcome.target);
  if (!verdict.mispredicted) {
    return;
  }
  tally_.add(Activity::Mispredict, retired);
  tally_.add(
      branch.is_indirect_branch() ? Activity::IndirectMispredict : Activity::ConditionalMispredict,
      retired);
  if (branch.branch == BranchKind::Return) {
    tally_.add(Activity::ReturnMispredict, retired);
  } else if (branch.branch == BranchKind::IndirectCall) {
    tally_.add(Activity::IndirectCallMispredict, retired);
  }
  if (verdict.fetched && wrong_path_source_ != nullptr) {
    run_wrong_path(*verdict.fetched, resolved);
  }
  restart_fetch(resolved, resolved + config_.mispredict_penalty);
}

// For an instruction that waits for everything older, and that everything younger waits for.
void Pipeline::run_alone(unsigned cycles, bool flushes, Cycle mapped, Progress& progress) {
  const Cycle start = std::max(retired_until_, mapped);
  progress.done = std::max(progress.done, start + cycles - 1);
  if (flushes) {
    tally_.add(Activity::OtherFlush, progress.done);
    restart_fetch(start, progress.done + 1);
  }
  hold_mapper(progress.done + 1, flushes ? Activity::MapBubbleCycle : Activity::MapStallCycle);
}

void Pipeline::finish_atomic(const Outcome& outcome, Cycle mapped, Progress& progress) {
  tally_.add(outcome.succeeded ? Activity::AtomicSuccess : Activity::AtomicFailure, progress.done);
  if (!outcome.succeeded && config_.failed_atomic_penalty != 0) {
    run_alone(config_.failed_atomic_penalty, true, mapped, progress);
  }
}

void Pipeline::execute(const Prepared& prepared, const Outcome& outcome) {
  fetch(outcome.pc);
  const bool opens_group = wait_for_room(prepared);

  Progress progress{.done = map_.cycle + kMapToIssue};
  if (fuses(prepared)) {
    run_fused(prepared.uops.front(), progress);
  } else {
    run_uops(prepared, outcome, progress);
  }
  ready_[prepared.copy_to] = ready_[prepared.copy_from];
  previous_ = &prepared;

  const Cycle mapped = map_.cycle;
  tally_.add(prepared.at_map, mapped);
  map_.advance(prepared.retired_uops, config_.width);

  if (prepared.serial_cycles != 0) {
    run_alone(prepared.serial_cycles, prepared.flushes, mapped, progress);
  } else if (prepared.can_fail) {
    finish_atomic(outcome, mapped, progress);
  }
  retire(prepared, progress, opens_group);
  if (prepared.instruction.kind == Kind::Branch) {
    finish_branch(prepared.instruction, outcome, progress.done);
  }
}

ActivityCounts Pipeline::drain() {
  const Cycle end = std::max({retired_until_, map_.cycle, fetched_, issued_until_});
  tally_.add_cycles(Activity::Cycle, window_start_, end);
  tally_.add_cycles(Activity::SchedulerEmptyCycle, issued_until_, end);
  tally_.add_cycles(Activity::RetireIdleCycle, retired_until_, end);
  window_start_ = fetched_ = issued_until_ = retired_until_ = end;
  map_ = {end, 0};
  group_room_ = 0;
  previous_ = nullptr;

  ActivityCounts counts = tally_.take();
  counts[Activity::MapStallCycle] += counts[Activity::MapDispatchStallCycle];
  counts[Activity::UnflushedCycle] = counts[Activity::Cycle] - counts[Activity::MapRewindCycle];
  counts[Activity::IssuedUop] = counts[Activity::IssuedIntegerUop] +
                                counts[Activity::IssuedLoadStoreUop] +
                                counts[Activity::IssuedSimdUop];
  counts[Activity::DispatchedUop] = counts[Activity::DispatchedIntegerUop] +
                                    counts[Activity::DispatchedLoadStoreUop] +
                                    counts[Activity::DispatchedSimdUop];
  return counts;
}

void Pipeline::freeze_after(std::uint64_t cycles) {
  tally_.set_deadline(window_start_ + std::min(cycles, kNever - window_start_));
}

}  // namespace m1pmu
