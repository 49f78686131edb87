#include "sim/model/pipeline.h"

#include <algorithm>
#include <utility>

#include "sim/model/totals.h"

namespace m1pmu {
namespace {

// How far fetch can run ahead of the mapper, and so hide its own delays.
constexpr Cycle kFetchLead = 4;
// A taken branch that misses the first branch target buffer takes 3 cycles on Firestorm, which is 2
// more than one that hits.
constexpr unsigned kTargetMissCycles = 2;
// The core stops its clocks once nothing has retired for this long.
constexpr Cycle kCyclesBeforeSleep = 48;
// A load takes its bytes from a store that issued no longer ago than this.
constexpr Cycle kForwardingCycles = 8;

// Data barriers wait for each other in the mapper, so a run of them leaves the schedulers empty.
bool is_data_barrier(const Instruction& instruction) {
  return instruction.operation == Operation::MemoryBarrier ||
         instruction.operation == Operation::SyncBarrier;
}

}  // namespace

Pipeline::Pipeline(const CoreConfig& config, std::uint64_t seed)
    : config_(config),
      memory_(config, seed, tally_),
      branches_(config),
      pipes_(config.costs.groups),
      pools_{InOrderPool(config.renames), InOrderPool(config.integer_registers),
             InOrderPool(config.fp_registers), InOrderPool(config.flag_registers)},
      reorder_groups_(config.reorder_groups),
      load_queue_(config.load_queue),
      store_queue_(config.store_queue),
      schedulers_{Scheduler(config.integer_scheduler),
                  Scheduler(config.load_store_scheduler + config.load_store_dispatch),
                  Scheduler(config.simd_scheduler)},
      load_store_scheduler_(config.load_store_scheduler),
      group_schedulers_(config),
      removed_constants_(config.removed_constants),
      target_buffer_(config.target_buffer) {}

const Prepared& Pipeline::prepare(std::uint32_t word) {
  const auto known = prepared_->find(word);
  if (known != prepared_->end()) {
    return known->second;
  }
  return prepared_->emplace(word, m1pmu::prepare(config_.costs, decode(word))).first->second;
}

void Pipeline::resume_from(const Pipeline& other) {
  *this = other;
  tally_ = {};
  tally_.set_deadline(0);
  memory_.count_in(tally_);
  wrong_path_source_ = nullptr;
  observer_ = nullptr;
}

// A bubble is a whole cycle in which the front end delivers nothing. One that it partly fills does
// not count.
void Pipeline::bubble() {
  map_.finish_cycle();
  tally_.add_cycles(Activity::MapBubbleCycle, map_.cycle, fetched_);
  map_.cycle = fetched_;
  stall_.reset();
}

// Stalls are tallied in unused slots, which with_totals turns into cycles.
void Pipeline::stall(MapClock& clock, Cycle until, Activity reason) {
  if (until > clock.cycle) {
    tally_.add(reason, clock.cycle, config_.width - clock.used);
    tally_.add_cycles(reason, clock.cycle + 1, until, config_.width);
    clock = {until, 0};
    stall_ = reason;
  }
}

inline void Pipeline::delay_fetch(unsigned cycles) {
  fetched_ = std::max(fetched_, map_.cycle - std::min(map_.cycle, kFetchLead)) + cycles;
}

inline void Pipeline::fetch(std::uint64_t pc) {
  const FetchDelay delay = memory_.fetch(pc, std::max(fetched_, map_.cycle));
  if (delay.translation + delay.line != 0 && !lifted_.has(CoreLimit::FrontEnd)) {
    delay_fetch(delay.translation + delay.line);
    // Only the part of each wait that the mapper sits through is a bubble.
    const Cycle idle = map_.cycle + (map_.used != 0 ? 1 : 0);
    const Cycle translated = fetched_ - delay.line;
    tally_.add_cycles(Activity::MapTlbBubbleCycle, std::max(idle, translated - delay.translation),
                      translated);
    tally_.add_cycles(Activity::MapCacheBubbleCycle, std::max(idle, translated), fetched_);
  }
  wait_for_fetch();
}

// Returns whether the instruction opens a group of the reorder buffer.
inline bool Pipeline::wait_for_room(const Prepared& prepared) {
  const bool opens_group = prepared.retired_uops > group_room_;
  Cycle room = opens_group ? reorder_groups_.has_room_at(1) : 0;
  for (const auto need : prepared.resources) {
    room = std::max(room, pool(need.thing).has_room_at(need.amount));
  }
  stall(map_, room, Activity::MapWindowStallCycle);
  return opens_group;
}

const Prepared& Pipeline::after_removal(const Prepared& constant) {
  if (removed_constants_.has_room_at(1) > executed_) return *constant.if_not_removed;
  removed_constants_.take(1, executed_ + config_.width);
  return constant;
}

inline bool Pipeline::fuses(const Prepared& prepared) const {
  return previous_ != nullptr && !previous_->fuses_with.empty() &&
         issue_as_one(*previous_, prepared);
}

inline UopCost Pipeline::cost_of(const Uop& uop, const Outcome& outcome) const {
  UopCost cost = uop.role == UopRole::Divide ? config_.divider.cost(uop.cost, outcome.quotient_bits)
                                             : uop.cost;
  if (lifted_.empty()) return cost;
  if (lifted_.has(pipes_of(unit_of(uop)))) cost.pipes = 0;
  if (lifted_.has(CoreLimit::Chain)) cost.latency = 0;
  return cost;
}

inline Cycle Pipeline::issue(const Uop& uop, const UopCost& cost, Cycle ready) {
  const IssueUnit unit = cost.unit;
  Scheduler& scheduler = schedulers_[static_cast<std::size_t>(unit)];
  // The scheduler-full and occupancy events count only uops that wait for an input. One that lacks
  // only a pipe is taken to wait in the dispatch queue before the scheduler.
  Scheduler* const part = group_schedulers_.of(cost.group);
  const Cycle room = std::max(scheduler.has_room_at(), part != nullptr ? part->has_room_at() : 0);
  const bool lacks_input = ready > map_.cycle + kMapToIssue;
  if (room > map_.cycle) {
    if (lacks_input) {
      tally_.add_cycles(activities_of(unit).full, map_.cycle, room);
    }
    stall(map_, room, Activity::MapDispatchStallCycle);
  }
  if (unit == IssueUnit::LoadStore) {
    ready = std::max(ready, load_store_scheduler_.has_room_at());
  }
  const Cycle earliest = map_.cycle + kMapToIssue;
  const Cycle cycle = pipes_.first_free(cost, ready, earliest);
  take_pipe(uop, cost,
            lacks_input || unit == IssueUnit::LoadStore ? map_.cycle : cycle - kMapToIssue, cycle);
  if (cycle > earliest) {
    scheduler.hold(cycle);
    if (unit == IssueUnit::LoadStore) {
      load_store_scheduler_.hold(cycle);
    } else if (part != nullptr) {
      part->hold(cycle);
    }
  }
  tally_.add_cycles(Activity::SchedulerEmptyCycle, issued_until_, map_.cycle);
  issued_until_ = std::max(issued_until_, cycle + 1);
  last_issue_ = cycle;
  return cycle;
}

Cycle Pipeline::ordered_start(const Prepared& prepared, const Outcome& outcome) {
  if (prepared.instruction.memory && outcome.address == ordered_.address) {
    tally_.add(Activity::RepeatedAtomic, ordered_.next,
               prepared.instruction.kind == Kind::Atomic ? 1 : 0);
    tally_.add_cycles(Activity::AtomicWaitCycle, std::max(map_.cycle, ordered_.next),
                      ordered_.next_at_address);
    return ordered_.next_at_address;
  }
  if (is_data_barrier(prepared.instruction) && ordered_.next > kMapToIssue) {
    stall(map_, ordered_.next - kMapToIssue);
  }
  return ordered_.next;
}

// Records when the next barrier or atomic may issue. For --annotate, the interval between any two
// counts as a limit of their pipes, and the longer one at the same address as a chain.
void Pipeline::note_ordered(const Prepared& prepared, const Outcome& outcome, Cycle issued) {
  OrderingCost cost = prepared.ordering;
  const bool has_chain =
      cost.same_address_interval > cost.interval && !lifted_.has(CoreLimit::Chain);
  if (lifted_.has(pipes_of(unit_of(prepared.uops.front())))) cost.interval = 0;
  ordered_ = {issued + cost.interval,
              issued + (has_chain ? cost.same_address_interval : cost.interval), outcome.address};
}

Cycle Pipeline::run_access(const Prepared& prepared, const Uop& uop, const Outcome& outcome,
                           Cycle issued, unsigned latency, Progress& progress) {
  const std::optional<MemoryAccess>& memory = prepared.instruction.memory;
  DataAccess access = {.address = outcome.address + uop.offset,
                       .bytes = uop.bytes,
                       .issue = issued,
                       .store = uop.role == UopRole::Store,
                       .non_temporal = memory && memory->non_temporal,
                       .prefetch = uop.role == UopRole::Prefetch,
                       .atomic = prepared.instruction.kind == Kind::Atomic || prepared.can_fail,
                       .hit_latency = latency};
  if (access.store) {
    store_loads_.record_store(access.address, access.bytes, issued);
  }
  if (lifted_.has(CoreLimit::Memory)) {
    return issued + (uop.role == UopRole::Load ? latency : 1);
  }
  if (access.prefetch) {
    const DataResult result =
        outcome.succeeded ? memory_.access(access) : memory_.prefetch_unmapped(issued);
    progress.tlb_misses += result.tlb_miss ? 1 : 0;
    return result.done;
  }
  const DataResult result = memory_.access(access);
  (access.store ? progress.store_misses : progress.load_misses) += result.cache_miss ? 1 : 0;
  progress.l2_load_misses += result.l2_miss && !access.store ? 1 : 0;
  progress.tlb_misses += result.tlb_miss ? 1 : 0;
  return result.done;
}

// A load that would pass a store to its bytes either waits, or causes a flush and is replayed.
inline Cycle Pipeline::load_start(const Uop& uop, const Outcome& outcome, Cycle ready,
                                  Progress& progress) {
  // A load whose only address input is the previous load's result gets it `pointer_lead` cycles
  // early.
  if (uop.inputs[0] == last_load_.slot && uop.inputs[1] == kNoInput && ready == last_load_.ready) {
    ready -= std::min(config_.pointer_lead, uop.cost.latency - 1U);
  }
  const Cycle store = store_loads_.store_issue(outcome.address + uop.offset, uop.bytes);
  const Cycle earliest = std::max(ready, map_.cycle + kMapToIssue);
  if (store != 0 && store + kForwardingCycles > earliest) {
    tally_.add(Activity::ForwardedLoad, std::max(store, earliest));
  }
  if (store <= earliest) {
    return ready;
  }
  if (!store_loads_.waits(outcome.pc) && !lifted_.has(CoreLimit::Mispredicts)) {
    progress.violated_order = true;
    restart_fetch(store + 1, kFlushRewindCycles, store + 1 + config_.mispredict_penalty);
    wait_for_fetch();
  }
  return store;
}

// The cycle from which other uops can use a load's predicted result, or kNever if there is no
// prediction. The load itself still runs, to check the prediction.
Cycle Pipeline::predicted_result(const Uop& uop, const Outcome& outcome, Cycle latency) {
  const LoadPredictor::Guessed guessed = loads_.learn(outcome.pc, outcome.address, outcome.value);
  const Cycle earliest = map_.cycle + kMapToIssue;
  if (guessed.value && config_.predicts_load_values) {
    return earliest;
  }
  if (!guessed.address) {
    return kNever;
  }
  return std::max(earliest, store_loads_.store_issue(outcome.address, uop.bytes)) + latency;
}

inline void Pipeline::run_uops(const Prepared& prepared, const Outcome& outcome,
                               Progress& progress) {
  for (const Uop& uop : prepared.uops) {
    const bool ordered = prepared.ordering.interval != 0 && &uop == prepared.uops.data();
    const UopCost cost = cost_of(uop, outcome);
    // An access that finds its queue full waits in the scheduler, so the mapper carries on.
    InOrderPool* const queue = queue_of(uop);
    const Cycle queue_room = queue != nullptr ? queue->has_room_at(1) : 0;
    Cycle ready = std::max(inputs_ready(uop, ready_), queue_room);
    if (ordered) {
      ready = std::max(ready, ordered_start(prepared, outcome));
    } else if (uop.role == UopRole::Load) {
      ready = load_start(uop, outcome, ready, progress);
    }

    const Cycle scheduler_room = load_store_scheduler_.has_room_at();
    const Cycle issued = issue(uop, cost, ready);
    const Cycle done = uop.bytes == 0
                           ? issued + cost.latency
                           : run_access(prepared, uop, outcome, issued, cost.latency, progress);
    const bool predicts =
        config_.predicts_load_addresses && prepared.predictable && uop.role == UopRole::Load;
    const Cycle usable =
        predicts ? std::min(done, predicted_result(uop, outcome, done - issued)) : done;
    ready_[uop.outputs[0]] = usable;
    ready_[uop.outputs[1]] = usable;
    progress.done = std::max(progress.done, done);
    if (queue != nullptr) {
      // An entry is freed once this and all older accesses are complete and older branches have
      // resolved. It does not wait for retirement, so slow arithmetic does not fill the queues.
      queues_held_until_ = std::max(queues_held_until_, done + 1);
      queue->take(1, queues_held_until_);
    }

    if (ordered) {
      note_ordered(prepared, outcome, issued);
    } else if (uop.role == UopRole::Load) {
      last_load_ = {uop.outputs[0], done};
    }
    if (observer_ != nullptr) [[unlikely]] {
      observer_->issued({uop, cost, report_mapper(), map_.cycle + kMapToIssue, queue_room,
                         scheduler_room, ready, issued, done, usable, progress.violated_order});
    }
  }
}

// The first instruction of a fused pair has already been issued by itself. This replaces it with
// the pair, which waits for the inputs of both and has the longer of their latencies. If the second
// is a branch or an access, the pair takes that one's pipe.
void Pipeline::run_fused(const Prepared& second, const Outcome& outcome, Progress& progress) {
  const Uop& uop = second.uops.front();
  if (previous_->uops.empty()) {
    ready_[uop.outputs[0]] = ready_[uop.outputs[1]] = inputs_ready(uop, ready_);
    progress.done = std::max(progress.done, ready_[uop.outputs[0]]);
    return;
  }
  const Uop& first = previous_->uops.front();
  if (second.instruction.memory) {
    pipes_.give_back(first.cost, last_issue_);
    tally_.take_back(activities_of(first.cost.unit).issued, last_issue_, first.issues);
    if (first.bytes == 0) ready_[first.outputs[0]] = last_issue_;
    run_uops(second, outcome, progress);
    return;
  }
  Cycle ready = last_issue_;
  for (const Slot input : uop.inputs) {
    const bool from_first = input == first.outputs[0] || input == first.outputs[1];
    ready = std::max(ready, from_first ? 0 : ready_[input]);
  }
  UopCost cost = cost_of(is_branch_unit_uop(uop) ? uop : first, outcome);
  cost.busy = 1;
  pipes_.give_back(first.cost, last_issue_);
  const Cycle issued = pipes_.first_free(cost, ready, std::min(ready, map_.cycle + kMapToIssue));
  pipes_.take(cost, issued);
  if (Scheduler* const part = group_schedulers_.of(cost.group);
      part != nullptr && cost.group != first.cost.group && issued > map_.cycle + kMapToIssue) {
    stall(map_, part->has_room_at(), Activity::MapDispatchStallCycle);
    part->hold(issued);
  }
  issued_until_ = std::max(issued_until_, issued + 1);
  const Cycle done = std::max(ready_[first.outputs[0]] + (issued - last_issue_),
                              issued + cost_of(uop, outcome).latency);
  ready_[first.outputs[0]] = ready_[first.outputs[1]] = done;
  ready_[uop.outputs[0]] = ready_[uop.outputs[1]] = done;
  progress.done = std::max(progress.done, done);
  if (observer_ != nullptr) [[unlikely]] {
    observer_->issued({.uop = uop,
                       .cost = cost,
                       .mapped = report_mapper(),
                       .ready = ready,
                       .issued = issued,
                       .done = done,
                       .usable = done,
                       .fused = true});
  }
}

void Pipeline::count_retired_misses(const Progress& progress, Cycle waits_from, Cycle cycle) {
  tally_.add(Activity::RetiredLoadMiss, cycle, progress.load_misses);
  tally_.add(Activity::RetiredLoadFromL2, cycle, progress.load_misses - progress.l2_load_misses);
  tally_.add(Activity::RetiredLoadFromMemory, cycle, progress.l2_load_misses);
  tally_.add(Activity::RetiredStoreMiss, cycle, progress.store_misses);
  tally_.add(Activity::RetiredDataTlbMiss, cycle, progress.tlb_misses);
  tally_.add(Activity::OrderViolation, cycle, progress.violated_order ? 1 : 0);
  if (progress.load_misses != 0) {
    tally_.add_cycles(Activity::OldestMissCycle, waits_from, progress.done);
    tally_.add_cycles(Activity::OldestMissIdleCycle, std::max(waits_from, issued_until_),
                      progress.done);
  }
}

inline void Pipeline::retire(const Prepared& prepared, const Progress& progress, bool opens_group) {
  const Cycle waits_from = retired_until_;
  retired_until_ = std::max(retired_until_, progress.done + 1);
  const Cycle cycle = retired_until_ - 1;

  tally_.add(prepared.at_retire, cycle);
  if (progress.done > waits_from + kCyclesBeforeSleep) {
    tally_.add_cycles(Activity::SleepCycle, waits_from + kCyclesBeforeSleep, progress.done);
  }
  if ((progress.load_misses | progress.store_misses | progress.tlb_misses) != 0 ||
      progress.violated_order) {
    count_retired_misses(progress, waits_from, cycle);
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

void Pipeline::finish_branch(const Instruction& branch, const Outcome& outcome,
                             Progress& progress) {
  const Cycle resolved = progress.done;
  const Cycle retired = retired_until_ - 1;
  queues_held_until_ = std::max(queues_held_until_, resolved);
  if (outcome.taken) {
    tally_.add(Activity::RetiredTakenBranch, retired);
    if (!lifted_.has(CoreLimit::FrontEnd) && ++taken_in_cycle_ == config_.taken_branches) {
      taken_in_cycle_ = 0;
      delay_fetch(1);
    }
    memory_.end_fetch_group(outcome.target, fetched_);
  }
  // Returns are predicted by the return stack, so they need no entry in the target buffer.
  const bool needs_entry = outcome.taken && branch.branch != BranchKind::Return;
  const TargetBuffer::Found found =
      needs_entry ? target_buffer_.learn(outcome.pc, outcome.target) : TargetBuffer::Found::Target;
  const BranchPredictor::Verdict verdict =
      branches_.resolve(branch, outcome.pc, outcome.taken, outcome.target);
  if (verdict.mispredicted && !lifted_.has(CoreLimit::Mispredicts)) {
    progress.holds_up_mapper = true;
    recover_from_mispredict(branch, verdict.fetched, resolved);
    return;
  }
  if (!outcome.taken) {
    return;
  }
  if (fetched_ > map_.cycle && map_.used != 0) {
    tally_.add(Activity::MapTakenBranchSlot, map_.cycle, config_.width - map_.used);
  }
  // If the target buffer was wrong, a later stage of the predictor redirects fetch.
  if (found != TargetBuffer::Found::Target) {
    tally_.add(Activity::TargetBufferMiss, fetched_);
    tally_.add(Activity::FetchRestart, fetched_);
  }
  // An entry with another target costs no time. On Firestorm a branch that cycles through eight
  // targets is as fast as one that has a single target.
  if (found == TargetBuffer::Found::Nothing && !lifted_.has(CoreLimit::FrontEnd)) {
    delay_fetch(kTargetMissCycles);
  }
}

void Pipeline::execute(const Prepared& decoded, const Outcome& outcome) {
  const Prepared& prepared = decoded.if_not_removed ? after_removal(decoded) : decoded;
  if (observer_ != nullptr) [[unlikely]] {
    observer_->started(decoded, outcome);
  }
  ++executed_;
  fetch(outcome.pc);
  if (prepared.maps_first) {
    map_.finish_cycle();
  }
  const bool opens_group = wait_for_room(prepared);

  Progress progress{.done = map_.cycle + kMapToIssue};
  const bool fused = fuses(prepared);
  if (fused) {
    run_fused(prepared, outcome, progress);
    previous_ = nullptr;
  } else {
    run_uops(prepared, outcome, progress);
    previous_ = &prepared;
  }
  ready_[prepared.copy_to] = ready_[prepared.copy_from];

  const Cycle mapped = map_.cycle;
  const MapPosition position = report_mapper();
  if (prepared.instruction.memory && prepared.instruction.memory->vector) {
    wake(IssueUnit::Simd, mapped, mapped);
  }
  tally_.add(prepared.at_map, mapped);
  if (!lifted_.has(CoreLimit::Width)) map_.advance(prepared.retired_uops, config_.width);

  if (prepared.serial_cycles != 0 && !lifted_.has(CoreLimit::Chain)) {
    run_alone(prepared, mapped, progress);
  } else if (prepared.can_fail) {
    finish_atomic(prepared, outcome, mapped, progress);
  }
  retire(prepared, progress, opens_group);
  if (prepared.instruction.kind == Kind::Branch) {
    finish_branch(prepared.instruction, outcome, progress);
  }
  if (observer_ != nullptr) [[unlikely]] {
    stall_.reset();
    observer_->finished(
        {prepared, position, progress.done, progress.holds_up_mapper, tally_.so_far(), fused});
  }
}

// A fault is taken once all older instructions have retired. No reading shows how long that takes,
// so it costs what a mispredict does.
void Pipeline::fault(const Prepared& prepared, std::uint64_t pc) {
  fetch(pc);
  wait_for_room(prepared);
  WrongPath shadow{.ready = ready_, .clock = map_};
  shadow.end = std::max(retired_until_, issue_bad_access(prepared, shadow));
  if (wrong_path_source_ != nullptr) run_wrong_path(pc + kInstructionBytes, shadow);
  tally_.add(Activity::MemoryFault, shadow.end);
  tally_.add_cycles(Activity::FetchGroup, map_.cycle, shadow.end);
  map_ = {shadow.end, 0};
  retired_until_ = shadow.end + 1;
  issued_until_ = std::max(issued_until_, shadow.end);
  group_room_ = 0;
  previous_ = nullptr;
  flush(shadow.end, kFlushRewindCycles, shadow.end + 1 + config_.mispredict_penalty);
}

ActivityCounts Pipeline::drain() {
  const Cycle end = std::max({retired_until_, map_.cycle, fetched_, issued_until_});
  tally_.add_cycles(Activity::Cycle, window_start_, end);
  tally_.add_cycles(Activity::SchedulerEmptyCycle, issued_until_, end);
  // The write that closes the window waits for everything before it.
  wait_for_fetch();
  stall(map_, end);
  window_start_ = fetched_ = issued_until_ = retired_until_ = end;
  map_ = {end, 0};
  group_room_ = 0;
  for (std::size_t unit = 0; unit < kIssueUnitCount; ++unit) {
    tally_.trim(activities_of(static_cast<IssueUnit>(unit)).awake, awake_until_[unit], end);
  }
  memory_.end_window(end);
  previous_ = nullptr;
  stall_.reset();
  executed_ += config_.width;

  return with_totals(tally_.take(), config_.width);
}

void Pipeline::freeze_after(std::uint64_t cycles) {
  tally_.set_deadline(window_start_ + std::min(cycles, kNever - window_start_));
}

}  // namespace m1pmu
