// What a mispredict, a flush or an instruction that runs alone costs the mapper. How the cycles
// divide into stalls, rewinds and bubbles follows Firestorm's readings in applecpu and m1_pmu_test.

#include <algorithm>

#include "sim/model/pipeline.h"

namespace m1pmu {
namespace {

constexpr Cycle kMispredictRewindCycles = 4;
constexpr Cycle kFailedAtomicRewindCycles = 6;
// FETCH_RESTART counts this many for each mispredict on Firestorm.
constexpr unsigned kRestartsForEachMispredict = 3;
// The schedulers are empty for only the last cycles of a mispredict's penalty.
constexpr Cycle kEmptyAfterMispredict = 3;
// The decoders hold this many cycles' worth of uops, which a restart discards.
constexpr std::uint64_t kDecodeCycles = 2;
// A failed atomic is tried this many more times.
constexpr unsigned kFailedAtomicReplays = 2;

Activity mispredict_of(BranchKind kind) {
  switch (kind) {
    case BranchKind::Return:
      return Activity::ReturnMispredict;
    case BranchKind::IndirectCall:
      return Activity::IndirectCallMispredict;
    case BranchKind::IndirectJump:
      return Activity::IndirectJumpMispredict;
    default:
      return Activity::ConditionalMispredict;
  }
}

}  // namespace

// Rewind cycles do not count as front-end bubbles, since the mapper could not have taken a uop in
// them anyway.
void Pipeline::restart_fetch(Cycle flushed, Cycle rewind_cycles, Cycle resumes) {
  const Cycle rewound = std::min(flushed + rewind_cycles, resumes);
  tally_.add_cycles(Activity::MapRewindCycle, flushed, rewound);
  tally_.add(Activity::DecodedUop, flushed, kDecodeCycles * config_.width);
  map_ = {std::max(map_.cycle, rewound), 0};
  fetched_ = std::max(fetched_, resumes);
}

void Pipeline::recover_from_mispredict(const Instruction& branch,
                                       std::optional<std::uint64_t> fetched, Cycle resolved) {
  const Cycle retired = retired_until_ - 1;
  const Cycle resumes = resolved + config_.mispredict_penalty;
  tally_.add(Activity::Mispredict, retired);
  tally_.add(mispredict_of(branch.branch), retired);
  tally_.add(Activity::IndirectMispredict, retired, branch.is_indirect_branch() ? 1 : 0);
  tally_.add(Activity::FetchRestart, resolved, kRestartsForEachMispredict);
  // Fetch never pauses: it is busy with the wrong path, and then with catching up.
  tally_.add_cycles(Activity::FetchGroup, map_.cycle, resumes);
  if (fetched && wrong_path_source_ != nullptr) {
    run_wrong_path(*fetched, {.ready = ready_, .clock = map_, .end = resolved});
  }
  restart_fetch(resolved, kMispredictRewindCycles, resumes);
  issued_until_ = std::max(issued_until_, resumes - std::min(resumes, kEmptyAfterMispredict));
}

// A flush other than a mispredict. Younger uops are already waiting to be mapped, so its rewind
// also counts in MAP_STALL.
void Pipeline::flush(Cycle flushed, Cycle rewind_cycles, Cycle resumes) {
  stall(map_, flushed);
  tally_.add(Activity::OtherFlush, resumes - 1);
  tally_.add_cycles(Activity::MapRewindStallCycle, flushed,
                    std::min(flushed + rewind_cycles, resumes));
  restart_fetch(flushed, rewind_cycles, resumes);
  wait_for_fetch();
}

// For an instruction that waits for everything older, and that everything younger waits for.
void Pipeline::run_alone(const Prepared& prepared, Cycle mapped, Progress& progress) {
  const Cycle start = std::max(retired_until_, mapped);
  progress.done = std::max(progress.done, start + prepared.serial_cycles - 1);
  progress.holds_up_mapper = true;
  wake(IssueUnit::LoadStore, start, progress.done);
  if (prepared.flushes) {
    // An isb takes 28 cycles: 6 until the flush, 3 to rewind, and the rest to fetch again.
    flush(start + prepared.serial_cycles / 4, kFlushRewindCycles, progress.done + 1);
    return;
  }
  if (prepared.instruction.operation == Operation::SpeculationBarrier) {
    tally_.add_cycles(Activity::SpeculationBarrierCycle, start, progress.done);
  }
  // On Firestorm a dsb counts only in MAP_STALL. The others also count in MAP_STALL_DISPATCH.
  const bool syncs = prepared.instruction.operation == Operation::SyncBarrier;
  stall(map_, progress.done + 1, syncs ? Activity::MapStallCycle : Activity::MapDispatchStallCycle);
}

void Pipeline::finish_atomic(const Prepared& prepared, const Outcome& outcome, Cycle mapped,
                             Progress& progress) {
  if (outcome.succeeded) {
    tally_.add(Activity::AtomicSuccess, progress.done);
    return;
  }
  const bool compares = prepared.instruction.kind == Kind::Atomic;
  tally_.add(Activity::AtomicFailure, progress.done);
  tally_.add(compares ? Activity::CompareFailure : Activity::ExclusiveFailure, progress.done);
  const Cycle penalty = config_.failed_atomic_penalty;
  if (penalty == 0 || lifted_.has(CoreLimit::Mispredicts)) {
    return;
  }
  progress.holds_up_mapper = true;
  const Cycle start = std::max(retired_until_, mapped);
  progress.done = std::max(progress.done, start + penalty - 1);
  tally_.add(compares ? Activity::LoadReplay : Activity::StoreReplay, start, kFailedAtomicReplays);
  wake(IssueUnit::LoadStore, start, progress.done);
  // The mapper keeps mapping younger uops for half of the penalty. The flush comes near the end,
  // and fetch resumes straight after the rewind.
  const Cycle rewind_cycles = std::min(kFailedAtomicRewindCycles, penalty / 2);
  const Cycle flushed = progress.done - rewind_cycles;
  if (wrong_path_source_ != nullptr) {
    run_past_atomic(outcome.pc + kInstructionBytes, std::min(map_.cycle + penalty / 2, flushed));
  }
  tally_.add_cycles(Activity::FetchGroup, start, start + penalty / 2);
  issued_until_ = std::max(issued_until_, flushed);
  flush(flushed, rewind_cycles, progress.done + 1);
}

}  // namespace m1pmu
