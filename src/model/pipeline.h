#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <unordered_map>

#include "model/core.h"
#include "model/memory.h"
#include "model/predictors.h"
#include "model/resources.h"

namespace m1pmu {

// The inside of a Core. It takes each instruction through fetch, map, issue and retire in one go,
// giving each step the earliest cycle that older instructions leave for it.
class Pipeline {
 public:
  Pipeline(const CoreConfig& config, std::uint64_t seed);

  const Prepared& prepare(std::uint32_t word);
  void set_wrong_path_source(WrongPathSource* source) { wrong_path_source_ = source; }
  void warm(std::uint64_t address, std::uint64_t bytes) { memory_.warm(address, bytes); }
  void execute(const Prepared& prepared, const Outcome& outcome);
  ActivityCounts drain();
  void freeze_after(std::uint64_t cycles);

 private:
  static constexpr Cycle kMapToIssue = 2;

  // When the value in each slot is ready.
  using ReadyTimes = std::array<Cycle, kSlotCount>;

  // The mapper's place: a cycle, and how much of its width is used.
  struct MapClock {
    Cycle cycle = 0;
    unsigned used = 0;

    void advance(unsigned uops, unsigned width) {
      for (used += uops; used >= width; used -= width) {
        ++cycle;
      }
    }
  };

  // What the instruction being executed has met so far.
  struct Progress {
    Cycle done = 0;
    unsigned load_misses = 0;
    unsigned store_misses = 0;
    unsigned tlb_misses = 0;
    bool violated_order = false;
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

  void count_issue(const Uop& uop, Cycle cycle) {
    constexpr std::array kIssued = {Activity::IssuedIntegerUop, Activity::IssuedLoadStoreUop,
                                    Activity::IssuedSimdUop};
    tally_.add(kIssued[static_cast<std::size_t>(unit_of(uop.cost.pipes))], cycle, uop.issues);
  }

  InOrderPool& pool(Resource resource) { return pools_[static_cast<std::size_t>(resource)]; }

  void fetch(std::uint64_t pc);
  void delay_fetch(unsigned cycles);
  void hold_mapper(Cycle until, Activity reason);
  bool wait_for_room(const Prepared& prepared);
  bool fuses(const Prepared& prepared) const;
  void run_uops(const Prepared& prepared, const Outcome& outcome, Progress& progress);
  Cycle ordered_start(const Prepared& prepared, const Outcome& outcome) const;
  Cycle issue(const Uop& uop, const UopCost& cost, Cycle ready);
  Cycle run_access(const Prepared& prepared, const Uop& uop, const Outcome& outcome, Cycle issued,
                   Progress& progress);
  Cycle load_start(const Uop& uop, const Outcome& outcome, Cycle ready, Progress& progress);
  void run_fused(const Uop& uop, Progress& progress);
  void run_alone(unsigned cycles, bool flushes, Cycle mapped, Progress& progress);
  void finish_atomic(const Outcome& outcome, Cycle mapped, Progress& progress);
  void retire(const Prepared& prepared, const Progress& progress, bool opens_group);
  void finish_branch(const Instruction& branch, const Outcome& outcome, Cycle resolved);
  void restart_fetch(Cycle flushed, Cycle resumes);

  // In wrong_path.cpp.
  void run_wrong_path(std::uint64_t pc, Cycle until);
  void run_wrong_uop(const Prepared& prepared, const Uop& uop, std::uint64_t pc, WrongPath& path);

  CoreConfig config_;
  ActivityTally tally_;
  MemorySystem memory_;
  BranchPredictor branches_;
  StoreLoadPredictor store_loads_;
  PipeCalendar pipes_;
  std::array<InOrderPool, kResourceCount> pools_;
  InOrderPool reorder_groups_;
  std::array<Scheduler, kIssueUnitCount> schedulers_;
  std::unordered_map<std::uint32_t, Prepared> prepared_;
  WrongPathSource* wrong_path_source_ = nullptr;

  ReadyTimes ready_{};
  MapClock map_;
  Cycle window_start_ = 0;
  Cycle fetched_ = 0;        // when the next instruction reaches the mapper
  Cycle issued_until_ = 0;   // every uop so far has issued before this cycle
  Cycle retired_until_ = 0;  // and every instruction has retired before this one
  unsigned group_room_ = 0;  // uops that the newest group of the reorder buffer can still take
  const Prepared* previous_ = nullptr;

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
