#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace m1pmu {

// What the simulated core counts, by meaning. "Retired" leaves out the wrong path; the rest
// include it. Comments give Apple's name for the event of the same meaning, where there is one.
enum class Activity : std::uint8_t {
  Cycle,  // CORE_ACTIVE_CYCLE

  RetiredUop,           // RETIRE_UOP
  RetiredInstruction,   // INST_ALL
  RetiredBranch,        // INST_BRANCH
  RetiredCall,          // INST_BRANCH_CALL
  RetiredReturn,        // INST_BRANCH_RET
  RetiredTakenBranch,   // INST_BRANCH_TAKEN
  RetiredIndirect,      // INST_BRANCH_INDIR: br and blr, not ret
  RetiredFlagBranch,    // INST_BRANCH_COND before M4: b.cond alone
  RetiredConditional,   // INST_BRANCH_COND from M4 on: cbz and tbz too
  RetiredIntegerLoad,   // INST_INT_LD
  RetiredIntegerStore,  // INST_INT_ST
  RetiredIntegerAlu,    // INST_INT_ALU
  RetiredSimdLoad,      // INST_SIMD_LD
  RetiredSimdStore,     // INST_SIMD_ST
  RetiredSimdAlu,       // INST_SIMD_ALU
  RetiredVectorAlu,     // INST_SIMD_ALU_VEC
  RetiredLoadStore,     // INST_LDST
  RetiredBarrier,       // INST_BARRIER
  RetiredConditionUse,  // b.cond, the csel family and conditional compares

  RetiredLoadMiss,         // L1D_CACHE_MISS_LD_NONSPEC
  RetiredStoreMiss,        // L1D_CACHE_MISS_ST_NONSPEC
  RetiredDataTlbMiss,      // L1D_TLB_MISS_NONSPEC
  OrderViolation,          // ST_MEMORY_ORDER_VIOLATION_NONSPEC
  Mispredict,              // BRANCH_MISPRED_NONSPEC
  ConditionalMispredict,   // BRANCH_COND_MISPRED_NONSPEC
  IndirectMispredict,      // BRANCH_INDIR_MISPRED_NONSPEC: returns too
  ReturnMispredict,        // BRANCH_RET_INDIR_MISPRED_NONSPEC
  IndirectCallMispredict,  // BRANCH_CALL_INDIR_MISPRED_NONSPEC
  OtherFlush,              // FLUSH_RESTART_OTHER_NONSPEC

  FetchRestart,          // FETCH_RESTART
  InstructionCacheMiss,  // L1I_CACHE_MISS_DEMAND
  InstructionCacheFill,  // prefetched lines too
  InstructionTlbMiss,    // L1I_TLB_MISS_DEMAND
  InstructionTlbFill,    // L1I_TLB_FILL
  InstructionL2TlbMiss,  // L2_TLB_MISS_INSTRUCTION
  InstructionTableWalk,  // MMU_TABLE_WALK_INSTRUCTION

  MappedIntegerUop,    // MAP_INT_UOP
  MappedLoadStoreUop,  // MAP_LDST_UOP
  MappedSimdUop,       // MAP_SIMD_UOP
  IntegerInput,        // registers read by integer uops
  LoadStoreInput,
  SimdInput,
  MapBubbleCycle,         // MAP_DISPATCH_BUBBLE: the front end had nothing to map
  MapStallCycle,          // MAP_STALL: for any reason
  MapDispatchStallCycle,  // MAP_STALL_DISPATCH: because a scheduler was full
  MapRewindCycle,         // MAP_REWIND

  DispatchedUop,  // the sum of the next three
  DispatchedIntegerUop,
  DispatchedLoadStoreUop,
  DispatchedSimdUop,
  IssuedUop,  // SCHEDULE_UOP: the sum of the next three
  IssuedIntegerUop,
  IssuedLoadStoreUop,
  IssuedSimdUop,
  SchedulerEmptyCycle,  // SCHEDULE_EMPTY

  LoadUnitUop,       // LD_UNIT_UOP
  StoreUnitUop,      // ST_UNIT_UOP
  NonTemporalLoad,   // LD_NT_UOP
  NonTemporalStore,  // ST_NT_UOP
  LineCrossing,      // LDST_X64_UOP
  PageCrossing,      // LDST_XPG_UOP
  AtomicSuccess,     // ATOMIC_OR_EXCLUSIVE_SUCC
  AtomicFailure,     // ATOMIC_OR_EXCLUSIVE_FAIL
  LoadMiss,          // L1D_CACHE_MISS_LD
  StoreMiss,         // L1D_CACHE_MISS_ST
  WriteBack,         // L1D_CACHE_WRITEBACK
  L2Miss,            // of data
  DataTlbAccess,     // L1D_TLB_ACCESS
  DataTlbMiss,       // L1D_TLB_MISS
  DataTlbFill,       // L1D_TLB_FILL
  DataL2TlbMiss,     // L2_TLB_MISS_DATA
  DataTableWalk,     // MMU_TABLE_WALK_DATA

  // These follow how long the code ran, and little else.
  UnflushedCycle,   // every cycle but those spent on recovering from a flush
  RetireIdleCycle,  // a cycle in which nothing retired
};

inline constexpr std::size_t kActivityCount =
    static_cast<std::size_t>(Activity::RetireIdleCycle) + 1;

class ActivityCounts {
 public:
  std::uint64_t& operator[](Activity activity) {
    return counts_[static_cast<std::size_t>(activity)];
  }
  std::uint64_t operator[](Activity activity) const {
    return counts_[static_cast<std::size_t>(activity)];
  }

  friend bool operator==(const ActivityCounts&, const ActivityCounts&) = default;

 private:
  std::array<std::uint64_t, kActivityCount> counts_{};
};

}  // namespace m1pmu
