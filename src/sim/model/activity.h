#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace m1pmu {

// What the simulated core counts, by meaning. "Retired" leaves out the wrong path; the rest
// include it. Comments give Apple's name for the event of the same meaning, where there is one.
enum class Activity : std::uint8_t {
  Cycle,  // CORE_ACTIVE_CYCLE

  RetiredUop,              // RETIRE_UOP
  RetiredInstruction,      // INST_ALL
  RetiredBranch,           // INST_BRANCH
  RetiredCall,             // INST_BRANCH_CALL
  RetiredReturn,           // INST_BRANCH_RET
  RetiredTakenBranch,      // INST_BRANCH_TAKEN
  RetiredIndirect,         // INST_BRANCH_INDIR: br and blr, not ret
  RetiredFlagBranch,       // INST_BRANCH_COND before M4: b.cond alone
  RetiredConditional,      // INST_BRANCH_COND from M4 on: cbz and tbz too
  RetiredIntegerLoad,      // INST_INT_LD
  RetiredIntegerStore,     // INST_INT_ST
  RetiredIntegerAlu,       // INST_INT_ALU
  RetiredSimdLoad,         // INST_SIMD_LD
  RetiredSimdStore,        // INST_SIMD_ST
  RetiredSimdAlu,          // INST_SIMD_ALU
  RetiredVectorAlu,        // INST_SIMD_ALU_VEC
  RetiredLoadStore,        // INST_LDST
  RetiredBarrier,          // INST_BARRIER
  RetiredIndirectCall,     // INST_BRANCH_CALL_INDIR
  RetiredLongInstruction,  // INST_MICROCODED
  RetiredSpeculationBarrier,
  RetiredInstructionBarrier,
  RetiredSyncBarrier,
  RetiredLoadStoreUop,   // once each, however often it was tried
  RetiredIntegerResult,  // not counting the first result of a load
  RetiredSimdResult,     // of a SIMD uop
  RetiredConditionUse,   // b.cond, the csel family and conditional compares

  RetiredLoadMiss,         // L1D_CACHE_MISS_LD_NONSPEC
  RetiredStoreMiss,        // L1D_CACHE_MISS_ST_NONSPEC
  RetiredDataTlbMiss,      // L1D_TLB_MISS_NONSPEC
  RetiredLoadFromL2,       // LD_SRC_PL2_CACHE_NONSPEC
  RetiredLoadFromMemory,   // LD_SRC_MEMSYS_NONSPEC
  OrderViolation,          // ST_MEMORY_ORDER_VIOLATION_NONSPEC
  Mispredict,              // BRANCH_MISPRED_NONSPEC
  ConditionalMispredict,   // BRANCH_COND_MISPRED_NONSPEC
  IndirectMispredict,      // BRANCH_INDIR_MISPRED_NONSPEC: returns too
  ReturnMispredict,        // BRANCH_RET_INDIR_MISPRED_NONSPEC
  IndirectCallMispredict,  // BRANCH_CALL_INDIR_MISPRED_NONSPEC
  IndirectJumpMispredict,  // BRANCH_BR_INDIR_MISPRED_NONSPEC
  OtherFlush,              // FLUSH_RESTART_OTHER_NONSPEC
  MemoryFault,             // MMU_VIRTUAL_MEMORY_FAULT_NONSPEC

  FetchGroup,            // ARM_L1I_CACHE: a line, or its part up to a taken branch
  FetchRestart,          // FETCH_RESTART: by the front end itself, so not after a flush
  TargetBufferMiss,      // a fetch restart by a taken branch that was not mispredicted
  InstructionCacheMiss,  // L1I_CACHE_MISS_DEMAND
  InstructionCacheFill,  // prefetched lines too
  InstructionRunOn,      // a miss of the line after the one that was wanted
  InstructionL2Miss,     // PL2_CACHE_MISS_INSTRUCTION
  InstructionMissCycle,  // a demand miss is outstanding
  InstructionFillCycle,  // any line of code is on its way
  InstructionTlbMiss,    // L1I_TLB_MISS_DEMAND
  InstructionTlbFill,    // L1I_TLB_FILL
  InstructionL2TlbMiss,  // L2_TLB_MISS_INSTRUCTION
  InstructionTableWalk,  // MMU_TABLE_WALK_INSTRUCTION

  DecodedUop,  // DECODE_UOP
  MappedUop,   // MAP_UOP: also a nop or a b, which belongs to no unit
  MappedAtomic,
  MappedIntegerUop,    // MAP_INT_UOP
  MappedLoadStoreUop,  // MAP_LDST_UOP
  MappedSimdUop,       // MAP_SIMD_UOP
  IntegerInput,        // registers read by integer uops
  LoadStoreInput,
  SimdInput,
  MapBubbleCycle,  // MAP_DISPATCH_BUBBLE: a cycle in which the front end delivered no uop at all
  MapCacheBubbleCycle,  // MAP_DISPATCH_BUBBLE_IC
  MapTlbBubbleCycle,    // MAP_DISPATCH_BUBBLE_ITLB
  MapBubbleSlot,        // MAP_DISPATCH_BUBBLE_SLOT: neither used, nor lost to a stall or a rewind
  MapTakenBranchSlot,   // MAP_DISPATCH_BUBBLE_TAKENBR_SLOT
  MapStallSlot,         // ARM_STALL_SLOT_BACKEND
  // The next three count lost cycles: the map slots that stalls left unused, divided by the width.
  MapStallCycle,          // MAP_STALL_NONRECOVERY: for any reason in the back end
  MapWindowStallCycle,    // because the reorder buffer or a register file was full
  MapDispatchStallCycle,  // MAP_STALL_DISPATCH: because a scheduler was full
  MapRewindCycle,         // MAP_REWIND
  MapRewindStallCycle,    // rewind cycles of other flushes, which MAP_STALL includes
  SpeculationBarrierCycle,

  DispatchedUop,  // the sum of the next three
  DispatchedIntegerUop,
  DispatchedLoadStoreUop,
  DispatchedSimdUop,
  IssuedUop,  // SCHEDULE_UOP: the sum of the next three
  IssuedIntegerUop,
  IssuedLoadStoreUop,
  IssuedSimdUop,
  IssuedBranchUop,
  IssuedArithmeticUop,        // the integer uops that are not branches
  ReissuedUop,                // the second issue of a uop with a shifted or extended operand
  IssueCycle,                 // SCHEDULE_UOP_ANY
  IntegerSchedulerFullCycle,  // full of uops that are waiting for their inputs
  LoadStoreSchedulerFullCycle,
  SimdSchedulerFullCycle,
  IntegerOccupancy,  // the uops in a scheduler, summed over cycles
  LoadStoreOccupancy,
  SimdOccupancy,
  SchedulerEmptyCycle,  // SCHEDULE_EMPTY

  LoadUnitUop,   // LD_UNIT_UOP
  StoreUnitUop,  // ST_UNIT_UOP
  CacheLoad,     // ARM_MEM_ACCESS_RD: a load uop that reaches L1D, or a prefetch
  CacheStore,    // ARM_MEM_ACCESS_WR
  LoadReplay,    // another try, after a TLB miss or a failed atomic
  StoreReplay,
  ForwardedLoad,     // LD_SRC_STORE_NONSPEC
  StreamedStore,     // one of a long run of adjacent stores
  BypassedLine,      // stores filled it without bringing it into L1D
  NonTemporalLoad,   // LD_NT_UOP
  NonTemporalStore,  // ST_NT_UOP
  LineCrossing,      // LDST_X64_UOP
  PageCrossing,      // LDST_XPG_UOP
  AtomicSuccess,     // ATOMIC_OR_EXCLUSIVE_SUCC
  AtomicFailure,     // ATOMIC_OR_EXCLUSIVE_FAIL
  CompareFailure,    // the failures of compare-and-swaps
  ExclusiveFailure,  // the failures of store-exclusives
  AtomicWaitCycle,   // waiting for an older atomic to the same address
  RepeatedAtomic,    // an atomic to the same address as the one before
  LoadMiss,          // L1D_CACHE_MISS_LD: prefetches too
  DemandLoadMiss,
  StoreMiss,  // L1D_CACHE_MISS_ST
  WriteBack,  // L1D_CACHE_WRITEBACK
  L2Hit,      // of a load or store that missed L1D
  L2LoadMiss,
  L2StoreMiss,
  StridePrefetch,  // a line that the core asked for by itself
  L2PrefetchMiss,
  SoftwarePrefetchMiss,  // of L1D
  DataMissCycle,         // a line of data is on its way
  L2StoreMissCycle,      // a line for a store is on its way from memory
  OldestMissCycle,       // LDST_UNIT_OLD_L1D_CACHE_MISS: retirement waits for a load that missed
  OldestMissIdleCycle,   // LDST_UNIT_WAITING_OLD_L1D_CACHE_MISS: and all older uops have issued
  DataTlbAccess,         // L1D_TLB_ACCESS
  DataTlbMiss,           // L1D_TLB_MISS: each try that misses
  DataTlbFill,           // L1D_TLB_FILL
  DataL2TlbMiss,         // L2_TLB_MISS_DATA
  DataTableWalk,         // MMU_TABLE_WALK_DATA

  // These depend mostly on how long the code ran.
  TimerTick,          // of the 24 MHz clock
  SleepCycle,         // nothing has retired for a long time
  AwakeCycle,         // every cycle that is not a SleepCycle
  ClockedCycle,       // awake cycles, less two for each dsb
  IntegerAwakeCycle,  // a unit stays awake for a while after its last uop
  LoadStoreAwakeCycle,
  SimdAwakeCycle,
  SimdAsleepCycle,
  NonIntegerCycle,  // the SIMD unit is awake, or the integer unit is not
};

inline constexpr std::size_t kActivityCount =
    static_cast<std::size_t>(Activity::NonIntegerCycle) + 1;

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
