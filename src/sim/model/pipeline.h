#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sim/model/core.h"
#include "sim/model/memory.h"
#include "sim/model/observer.h"
#include "sim/model/predictors.h"
#include "sim/model/resources.h"

namespace m1pmu {

// The inside of a Core. It takes each instruction through fetch, map, issue and retire in one go,
// giving each step the earliest cycle that older instructions leave for it.
class Pipeline {
 public:
  Pipeline(const CoreConfig& config, std::uint64_t seed);

  const Prepared& prepare(std::uint32_t word);
  void set_wrong_path_source(WrongPathSource* source) { wrong_path_source_ = source; }
  void warm(std::uint64_t address, std::uint64_t bytes) { memory_.warm(address, bytes); }
  void execute(const Prepared& decoded, const Outcome& outcome);
  void fault(const Prepared& prepared, std::uint64_t pc);
  void rehearse(const Instruction& branch, const Outcome& outcome) {
    branches_.resolve(branch, outcome.pc, outcome.taken, outcome.target);
  }
  ActivityCounts drain();
  void freeze_after(std::uint64_t cycles);
  void set_runs_are_random(bool random) { memory_.set_runs_are_random(random); }
  std::uint64_t learnt() const {
    return memory_.learnt() + branches_.learnt() + store_loads_.learnt() + loads_.learnt();
  }
  void set_observer(CoreObserver* observer) { observer_ = observer; }
  Cycle retired_until() const { return retired_until_; }
  void resume_from(const Pipeline& other);
  void lift(CoreLimits limits) { lifted_ = limits; }

 private:
  static constexpr Cycle kMapToIssue = 2;
  // A uop still counts in its scheduler's occupancy for this long after it issues, in case it has
  // to issue again.
  static constexpr Cycle kIssueToRelease = 3;
  static constexpr Cycle kAwakeCycles = 64;
  // The cycles that restoring the register map takes after a flush.
  static constexpr Cycle kFlushRewindCycles = 3;

  // When the value in each slot is ready.
  using ReadyTimes = std::array<Cycle, kSlotCount>;

  // The mapper's position: a cycle, and how much of its width is used.
  struct MapClock {
    Cycle cycle = 0;
    unsigned used = 0;

    void advance(unsigned uops, unsigned width) {
      for (used += uops; used >= width; used -= width) {
        ++cycle;
      }
    }

    void finish_cycle() {
      cycle += used != 0 ? 1 : 0;
      used = 0;
    }
  };

  // What has happened so far to the instruction being executed.
  struct Progress {
    Cycle done = 0;
    unsigned load_misses = 0;
    unsigned l2_load_misses = 0;
    unsigned store_misses = 0;
    unsigned tlb_misses = 0;
    bool violated_order = false;
    bool holds_up_mapper = false;
  };

  struct WrongPath {
    ReadyTimes ready;
    MapClock clock;
    Cycle end = 0;
    std::bitset<kSlotCount> overwritten{};
    unsigned loads = 0;
  };

  static Cycle inputs_ready(const Uop& uop, const ReadyTimes& ready) {
    const Cycle late = ready[uop.late_input];
    return std::max({ready[uop.inputs[0]], ready[uop.inputs[1]], ready[uop.inputs[2]],
                     ready[uop.inputs[3]],
                     late - std::min<Cycle>(late, uop.cost.accumulator_lead)});
  }

  struct UnitActivities {
    Activity issued;
    Activity occupancy;
    Activity full;
    Activity awake;
  };

  static const UnitActivities& activities_of(IssueUnit unit) {
    using enum Activity;
    static constexpr std::array<UnitActivities, kIssueUnitCount> kActivities = {{
        {IssuedIntegerUop, IntegerOccupancy, IntegerSchedulerFullCycle, IntegerAwakeCycle},
        {IssuedLoadStoreUop, LoadStoreOccupancy, LoadStoreSchedulerFullCycle, LoadStoreAwakeCycle},
        {IssuedSimdUop, SimdOccupancy, SimdSchedulerFullCycle, SimdAwakeCycle},
    }};
    return kActivities[static_cast<std::size_t>(unit)];
  }

  void wake(IssueUnit unit, Cycle from, Cycle to) {
    tally_.cover(activities_of(unit).awake, awake_until_[static_cast<std::size_t>(unit)], from,
                 to + kAwakeCycles);
  }

  // Gives a pipe to a uop that has been waiting in its scheduler since `waits_from`.
  void take_pipe(const Uop& uop, const UopCost& cost, Cycle waits_from, Cycle cycle) {
    const IssueUnit unit = cost.unit;
    tally_.add(Activity::IssueCycle, cycle, pipes_.take(cost, cycle) ? 1 : 0);
    tally_.add(activities_of(unit).issued, cycle, uop.issues);
    tally_.add_cycles(activities_of(unit).occupancy, waits_from, cycle);
    tally_.add(activities_of(unit).occupancy, cycle, kIssueToRelease);
    if (is_branch_unit_uop(uop)) {
      tally_.add(Activity::IssuedBranchUop, cycle);
      return;
    }
    if (uop.issues > 1) {
      tally_.add(Activity::ReissuedUop, cycle);
    }
    wake(unit, cycle, cycle);
  }

  InOrderPool& pool(Resource resource) { return pools_[static_cast<std::size_t>(resource)]; }

  // Null for a uop that is neither a load nor a store.
  InOrderPool* queue_of(const Uop& uop) {
    if (uop.role == UopRole::Load) return &load_queue_;
    return uop.role == UopRole::Store ? &store_queue_ : nullptr;
  }

  MapPosition report_mapper() { return {map_.cycle, map_.used, std::exchange(stall_, {})}; }
  UopCost cost_of(const Uop& uop, const Outcome& outcome) const;
  void fetch(std::uint64_t pc);
  void delay_fetch(unsigned cycles);
  void wait_for_fetch() {
    if (fetched_ > map_.cycle) {
      bubble();
    }
  }
  void bubble();
  void stall(MapClock& clock, Cycle until, Activity reason = Activity::MapStallCycle);
  bool wait_for_room(const Prepared& prepared);
  const Prepared& after_removal(const Prepared& constant);
  bool fuses(const Prepared& prepared) const;
  void run_uops(const Prepared& prepared, const Outcome& outcome, Progress& progress);
  Cycle ordered_start(const Prepared& prepared, const Outcome& outcome);
  void note_ordered(const Prepared& prepared, const Outcome& outcome, Cycle issued);
  Cycle issue(const Uop& uop, const UopCost& cost, Cycle ready);
  Cycle run_access(const Prepared& prepared, const Uop& uop, const Outcome& outcome, Cycle issued,
                   unsigned latency, Progress& progress);
  Cycle load_start(const Uop& uop, const Outcome& outcome, Cycle ready, Progress& progress);
  Cycle predicted_result(const Uop& uop, const Outcome& outcome, Cycle latency);
  void run_fused(const Prepared& second, const Outcome& outcome, Progress& progress);
  void retire(const Prepared& prepared, const Progress& progress, bool opens_group);
  void count_retired_misses(const Progress& progress, Cycle waits_from, Cycle cycle);
  void finish_branch(const Instruction& branch, const Outcome& outcome, Progress& progress);

  // In flushes.cpp.
  void recover_from_mispredict(const Instruction& branch, std::optional<std::uint64_t> fetched,
                               Cycle resolved);
  void restart_fetch(Cycle flushed, Cycle rewind_cycles, Cycle resumes);
  void flush(Cycle flushed, Cycle rewind_cycles, Cycle resumes);
  void run_alone(const Prepared& prepared, Cycle mapped, Progress& progress);
  void finish_atomic(const Prepared& prepared, const Outcome& outcome, Cycle mapped,
                     Progress& progress);

  // In wrong_path.cpp.
  void run_wrong_path(std::uint64_t pc, WrongPath path);
  Cycle issue_bad_access(const Prepared& prepared, WrongPath& path);
  void run_wrong_uop(const Prepared& prepared, const Uop& uop, std::uint64_t pc, WrongPath& path);
  void run_past_atomic(std::uint64_t pc, Cycle until);

  CoreConfig config_;
  ActivityTally tally_;
  MemorySystem memory_;
  BranchPredictor branches_;
  StoreLoadPredictor store_loads_;
  LoadPredictor loads_;
  PipeReservations pipes_;
  std::array<InOrderPool, kResourceCount> pools_;
  InOrderPool reorder_groups_;
  InOrderPool load_queue_;
  InOrderPool store_queue_;
  // The uops between the mapper and each unit's pipes. For loads and stores that includes the
  // dispatch queue, from which a uop cannot issue until the scheduler itself has room.
  std::array<Scheduler, kIssueUnitCount> schedulers_;
  Scheduler load_store_scheduler_;
  GroupSchedulers group_schedulers_;
  InOrderPool removed_constants_;  // limits eliminated constants; its clock is `executed_`
  // A core that resumes from this one shares them, since it runs the same instructions.
  using PreparedWords = std::unordered_map<std::uint32_t, Prepared>;
  std::shared_ptr<PreparedWords> prepared_ = std::make_shared<PreparedWords>();
  WrongPathSource* wrong_path_source_ = nullptr;
  CoreObserver* observer_ = nullptr;
  CoreLimits lifted_;

  ReadyTimes ready_{};
  MapClock map_;
  std::optional<Activity> stall_;  // see MapPosition
  unsigned taken_in_cycle_ = 0;    // branches that fetch has followed
  Cycle window_start_ = 0;
  Cycle fetched_ = 0;        // when the next instruction reaches the mapper
  Cycle issued_until_ = 0;   // every uop so far has issued before this cycle
  Cycle retired_until_ = 0;  // every instruction so far has retired before this cycle
  // The load and store queues free no entry before this cycle, by which every branch so far has
  // resolved and every access so far is complete.
  Cycle queues_held_until_ = 0;
  unsigned group_room_ = 0;  // uops that the newest group of the reorder buffer can still take
  const Prepared* previous_ = nullptr;
  Cycle last_issue_ = 0;
  std::uint64_t executed_ = 0;  // instructions
  std::array<Cycle, kIssueUnitCount> awake_until_{};
  TargetBuffer target_buffer_;

  struct {
    Cycle next = 0;
    Cycle next_at_address = 0;
    std::uint64_t address = 0;
  } ordered_;

  struct {
    Slot slot = kNoOutput;
    Cycle ready = 0;
  } last_load_;
};

}  // namespace m1pmu
