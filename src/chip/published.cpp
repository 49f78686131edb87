// Ids and names: Apple's XNU 11417 (osfmk/arm64/cpc_arm64_events.c) and its kpep database, as
// transcribed in hashintel/hash and jiegec/apple-pmu. Counters: kpep, and Linux 6.12
// (drivers/perf/apple_m1_cpu_pmu.c). DECODE_UOP and M5 are from a version of that driver
// that was posted in November 2026. The descriptions are ours, and those for M5 go by the names.
#include "chip/published.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace m1pmu {
namespace {

// The columns of the tables, in the order of known_chips(). M5 shares M4's column.
enum Generation { kM1, kM2, kM3, kM4, kM5 };
template <typename Value>
using ByGeneration = std::array<Value, kM4 + 1>;

using Affinity = ByGeneration<std::uint16_t>;
constexpr Affinity kAny = {0x3fc, 0x3fc, 0x3fc, 0x3fc};
constexpr Affinity kRetire = {0x0e0, 0x0e0, 0x0e0, 0x0fc};
constexpr Affinity kTotal = {0x080, 0x080, 0x080, 0x0fc};
constexpr Affinity kOnly7 = {0x080, 0x080, 0x080, 0x080};

struct NamedRow {
  std::string_view name;
  ByGeneration<std::uint16_t> ids;  // 0 where a generation has no such name
  Affinity affinity;
  std::string_view description;
};

// clang-format off
constexpr auto kNamedRows = std::to_array<NamedRow>({
    {"RETIRE_UOP", {0x01, 0x01, 0x01, 0x3a}, kTotal, "Uops that retired"},
    {"CORE_ACTIVE_CYCLE", {0x02, 0x02, 0x02, 0x11}, kAny, "Cycles in which the core was awake"},
    {"L1I_TLB_FILL", {0x04, 0x04, 0x404, 0x404}, kAny,
     "Entries written into the L1 instruction TLB"},
    {"L1D_TLB_FILL", {0x05, 0x05, 0x405, 0x405}, kAny, "Entries written into the L1 data TLB"},
    {"MMU_TABLE_WALK_INSTRUCTION", {0x07, 0x07, 0x407, 0x407}, kAny,
     "Page-table reads made for an instruction fetch"},
    {"MMU_TABLE_WALK_DATA", {0x08, 0x08, 0x408, 0x408}, kAny,
     "Page-table reads made for a load or store"},
    {"L2_TLB_MISS_INSTRUCTION", {0x0a, 0x0a, 0x40a, 0x40a}, kAny,
     "Fetches whose page was in neither TLB"},
    {"L2_TLB_MISS_DATA", {0x0b, 0x0b, 0x40b, 0x40b}, kAny,
     "Loads and stores whose page was in neither TLB"},
    {"MMU_VIRTUAL_MEMORY_FAULT_NONSPEC", {0x0d, 0x0d, 0x40d, 0x40d}, kAny,
     "Memory faults taken (these are not TLB misses)"},
    {"SCHEDULE_EMPTY", {0x51, 0x51, 0x351, 0x351}, kAny, "Cycles with no uop in the schedulers"},
    {"SCHEDULE_UOP", {0x52, 0, 0, 0}, kAny, "Uops sent to an execution unit"},
    {"INTERRUPT_PENDING", {0x6c, 0x6c, 0x26c, 0x26c}, kAny,
     "Cycles in which a masked interrupt waited"},
    {"MAP_STALL_DISPATCH", {0x70, 0x70, 0x270, 0x270}, kAny,
     "Cycles in which renaming waited for room in dispatch"},
    {"MAP_REWIND", {0x75, 0x75, 0x275, 0x275}, kAny, "Cycles spent undoing renames after a flush"},
    {"MAP_STALL", {0x76, 0x76, 0x276, 0x276}, kAny,
     "Cycles in which renaming stood still, for any cause"},
    {"MAP_INT_UOP", {0x7c, 0x7c, 0x27c, 0x27c}, kAny, "Integer uops renamed, wrong path included"},
    {"MAP_LDST_UOP", {0x7d, 0x7d, 0x27d, 0x27d}, kAny,
     "Load and store uops renamed, wrong path included"},
    {"MAP_SIMD_UOP", {0x7e, 0x7e, 0x27e, 0x27e}, kAny,
     "SIMD and FP uops renamed, wrong path included"},
    {"FLUSH_RESTART_OTHER_NONSPEC", {0x84, 0x84, 0x84, 0x884}, kAny,
     "Flushes not due to a mispredict or memory order, as by isb"},
    {"INST_ALL", {0x8c, 0x8c, 0x8c, 0x08}, kTotal, "Instructions that retired"},
    {"INST_BRANCH", {0x8d, 0x8d, 0x8d, 0x21}, kRetire, "Retired branches of every kind"},
    {"INST_BRANCH_CALL", {0x8e, 0x8e, 0x8e, 0x88e}, kRetire, "Retired calls: bl, blr"},
    {"INST_BRANCH_RET", {0x8f, 0x8f, 0x8f, 0x88f}, kRetire, "Retired returns"},
    {"INST_BRANCH_TAKEN", {0x90, 0x90, 0x90, 0x890}, kRetire, "Retired branches that were taken"},
    {"INST_BRANCH_INDIR", {0x93, 0x93, 0x93, 0x893}, kRetire,
     "Retired branches to an address in a register"},
    {"INST_BRANCH_COND", {0x94, 0x94, 0x94, 0x894}, kRetire,
     "Retired b.cond; cbz and tbz too only from M4 on"},
    {"INST_INT_LD", {0x95, 0x95, 0x95, 0x895}, kRetire, "Retired loads into integer registers"},
    {"INST_INT_ST", {0x96, 0x96, 0x96, 0x896}, kOnly7, "Retired stores from integer registers"},
    {"INST_INT_ALU", {0x97, 0x97, 0x97, 0x897}, kOnly7,
     "Retired integer instructions, branches and memory aside"},
    {"INST_SIMD_LD", {0x98, 0x98, 0x98, 0x898}, kRetire,
     "Retired loads into SIMD and FP registers"},
    {"INST_SIMD_ST", {0x99, 0x99, 0x99, 0x899}, kRetire,
     "Retired stores from SIMD and FP registers"},
    {"INST_SIMD_ALU", {0x9a, 0x9a, 0x9a, 0x89a}, kOnly7,
     "Retired SIMD and FP instructions, memory aside"},
    {"INST_LDST", {0x9b, 0x9b, 0x9b, 0x89b}, kOnly7, "Retired loads and stores of every kind"},
    {"INST_BARRIER", {0x9c, 0x9c, 0x9c, 0x89c}, kRetire,
     "Retired data barriers: dmb and dsb, but not isb"},
    {"L1D_TLB_ACCESS", {0xa0, 0xa0, 0x5a0, 0x5a0}, kAny, "Look-ups in the L1 data TLB"},
    {"L1D_TLB_MISS", {0xa1, 0xa1, 0x5a1, 0x5a1}, kAny, "L1 data TLB misses, wrong path included"},
    {"L1D_CACHE_MISS_ST", {0xa2, 0xa2, 0x5a2, 0x5a2}, kAny,
     "Stores that missed L1D, wrong path included"},
    {"L1D_CACHE_MISS_LD", {0xa3, 0xa3, 0x5a3, 0x5a3}, kAny,
     "Loads that missed L1D, wrong path included"},
    {"LD_UNIT_UOP", {0xa6, 0xa6, 0x5a6, 0x5a6}, kAny,
     "Uops through the load pipes, replays included"},
    {"ST_UNIT_UOP", {0xa7, 0xa7, 0x5a7, 0x5a7}, kAny,
     "Uops through the store pipes, replays included"},
    {"L1D_CACHE_WRITEBACK", {0xa8, 0xa8, 0x5a8, 0x5a8}, kAny,
     "Changed lines that L1D handed on to L2"},
    {"LDST_X64_UOP", {0xb1, 0xb1, 0x5b1, 0x5b1}, kAny, "Accesses that straddle two 64-byte lines"},
    {"LDST_XPG_UOP", {0xb2, 0xb2, 0x5b2, 0x5b2}, kAny, "Accesses that straddle two 16 KiB pages"},
    {"ATOMIC_OR_EXCLUSIVE_SUCC", {0xb3, 0xb3, 0x5b3, 0x5b3}, kAny,
     "Compare-and-swaps and exclusives that succeeded"},
    {"ATOMIC_OR_EXCLUSIVE_FAIL", {0xb4, 0xb4, 0x5b4, 0x5b4}, kAny,
     "Compare-and-swaps and exclusives that failed"},
    {"L1D_CACHE_MISS_LD_NONSPEC", {0xbf, 0xbf, 0xbf, 0x8bf}, kRetire,
     "Retired loads that missed L1D"},
    {"L1D_CACHE_MISS_ST_NONSPEC", {0xc0, 0xc0, 0xc0, 0x8c0}, kRetire,
     "Retired stores that missed L1D"},
    {"L1D_TLB_MISS_NONSPEC", {0xc1, 0xc1, 0xc1, 0x8c1}, kRetire,
     "Retired loads and stores that missed the L1 data TLB"},
    {"ST_MEMORY_ORDER_VIOLATION_NONSPEC", {0xc4, 0xc4, 0xc4, 0x8c4}, kRetire,
     "Times a load ran ahead of a store to its address"},
    {"BRANCH_COND_MISPRED_NONSPEC", {0xc5, 0xc5, 0xc5, 0x8c5}, kRetire,
     "Retired conditional branches that were mispredicted"},
    {"BRANCH_INDIR_MISPRED_NONSPEC", {0xc6, 0xc6, 0xc6, 0x8c6}, kRetire,
     "Retired indirect branches and returns that were mispredicted"},
    {"BRANCH_RET_INDIR_MISPRED_NONSPEC", {0xc8, 0xc8, 0xc8, 0x8c8}, kRetire,
     "Retired returns that were mispredicted"},
    {"BRANCH_CALL_INDIR_MISPRED_NONSPEC", {0xca, 0xca, 0xca, 0x8ca}, kRetire,
     "Retired indirect calls that were mispredicted"},
    {"BRANCH_MISPRED_NONSPEC", {0xcb, 0xcb, 0xcb, 0x22}, kRetire,
     "Retired branches of every kind that were mispredicted"},
    {"L1I_TLB_MISS_DEMAND", {0xd4, 0xd4, 0x1d4, 0x1d4}, kAny,
     "Fetches that missed the L1 instruction TLB, prefetch aside"},
    {"MAP_DISPATCH_BUBBLE", {0xd6, 0xd6, 0x1d6, 0x1d6}, kAny,
     "Cycles in which the front end gave renaming nothing"},
    {"L1I_CACHE_MISS_DEMAND", {0xdb, 0xdb, 0x1db, 0x4006}, kAny,
     "Fetches that missed L1I, prefetch aside"},
    {"FETCH_RESTART", {0xde, 0xde, 0x1de, 0x1de}, kAny,
     "Times that fetch began again, branch prediction aside"},
    {"ST_NT_UOP", {0xe5, 0xe5, 0x5e5, 0x5e5}, kAny, "Store uops handled as non-temporal"},
    {"LD_NT_UOP", {0xe6, 0xe6, 0x5e6, 0x5e6}, kAny, "Load uops handled as non-temporal"},
    {"INST_SIMD_ALU_VEC", {0, 0x9f, 0x9f, 0x89f}, kOnly7,
     "Retired SIMD instructions on whole vectors, memory aside"},
    {"MAP_DISPATCH_BUBBLE_IC", {0, 0, 0x182, 0x182}, kAny,
     "Cycles in which an L1I miss left renaming idle"},
    {"MAP_DISPATCH_BUBBLE_ITLB", {0, 0, 0x183, 0x183}, kAny,
     "Cycles in which an instruction TLB miss left renaming idle"},
    {"DECODE_UOP", {0, 0, 0x186, 0x186}, kAny, "Uops decoded"},
    {"MAP_UOP", {0, 0, 0x269, 0x3b}, kAny, "Uops renamed, wrong path included"},
    {"SCHEDULE_UOP_ANY", {0, 0, 0x283, 0x283}, kAny,
     "Cycles in which some uop went to an execution unit"},
    {"LDST_UNIT_OLD_L1D_CACHE_MISS", {0, 0, 0x290, 0x290}, kAny,
     "Cycles with an old load or store waiting on an L1D miss"},
    {"LDST_UNIT_WAITING_OLD_L1D_CACHE_MISS", {0, 0, 0x291, 0x291}, kAny,
     "Cycles with an old L1D miss waiting and no uop issued"},
    {"ARM_L1D_CACHE_REFILL", {0, 0, 0, 0x03}, kAny, "Accesses that brought a line into L1D"},
    {"ARM_L1D_CACHE", {0, 0, 0, 0x04}, kAny, "Accesses to L1D"},
    {"ARM_BR_MIS_PRED", {0, 0, 0, 0x10}, kAny, "Mispredicted branches, wrong path included"},
    {"ARM_BR_PRED", {0, 0, 0, 0x12}, kAny, "Branches that could be predicted, wrong path included"},
    {"ARM_STALL_FRONTEND", {0, 0, 0, 0x23}, kAny, "Cycles with no uop sent on, for lack of uops"},
    {"ARM_STALL_BACKEND", {0, 0, 0, 0x24}, kAny, "Cycles with no uop sent on, for lack of room"},
    {"ARM_L1D_CACHE_LMISS_RD", {0, 0, 0, 0x39}, kAny, "Reads that missed L1D and took long"},
    {"ARM_STALL", {0, 0, 0, 0x3c}, kAny, "Cycles with no uop sent on"},
    {"ARM_STALL_SLOT_BACKEND", {0, 0, 0, 0x3d}, kAny, "Slots left empty for lack of room"},
    {"ARM_STALL_SLOT_FRONTEND", {0, 0, 0, 0x3e}, kAny, "Slots left empty for lack of uops"},
    {"ARM_STALL_SLOT", {0, 0, 0, 0x3f}, kAny, "Slots left empty"},
    {"ARM_L1D_CACHE_RD", {0, 0, 0, 0x40}, kAny, "Reads of L1D"},
    {"MAP_DISPATCH_BUBBLE_SLOT", {0, 0, 0, 0x1e1}, kAny,
     "Rename slots that the front end left empty"},
    {"MAP_INT_SME_UOP", {0, 0, 0, 0x285}, kAny,
     "Integer uops renamed on behalf of SME instructions"},
    {"SME_ENGINE_SM_ENABLE", {0, 0, 0, 0x286}, kAny, "Entries into streaming mode"},
    {"SME_ENGINE_SM_ZA_ENABLE", {0, 0, 0, 0x287}, kAny,
     "Times that streaming mode and ZA were turned on together"},
    {"SME_ENGINE_ZA_ENABLED_SM_DISABLED", {0, 0, 0, 0x288}, kAny,
     "Cycles with ZA on and streaming mode off"},
    {"LDST_UNIT_WAITING_SME_ENGINE_INST_QUEUE_FULL", {0, 0, 0, 0x28c}, kAny,
     "Cycles spent waiting for room in the SME queue"},
    {"SCHEDULE_WAITING_SME_ENGINE_REG_DATA", {0, 0, 0, 0x28e}, kAny,
     "Cycles spent waiting for a register from the SME engine"},
    {"LDST_UNIT_WAITING_SME_ENGINE_MEM_DATA", {0, 0, 0, 0x28f}, kAny,
     "Cycles spent waiting for data that SME stores"},
    {"LD_UNIT_WAITING_YOUNG_L1D_CACHE_MISS", {0, 0, 0, 0x294}, kAny,
     "Cycles with a young load's L1D miss waiting and no uop issued"},
    {"MAP_RECOVERY", {0, 0, 0, 0x2ad}, kAny, "Cycles in which renaming recovered from a flush"},
    {"MAP_STALL_NONRECOVERY", {0, 0, 0, 0x2ae}, kAny,
     "Cycles in which renaming stood still, recovery aside"},
    {"LDST_SME_XPG_UOP", {0, 0, 0, 0x508}, kAny, "SME accesses that straddle two pages"},
    {"INST_SME_ENGINE_PACKING_FUSED", {0, 0, 0, 0x529}, kAny,
     "SME instructions packed together with another"},
    {"LD_BLOCKED_BY_SME_LDST", {0, 0, 0, 0x52c}, kAny, "Loads held up by an SME access"},
    {"ST_BARRIER_BLOCKED_BY_SME_LDST", {0, 0, 0, 0x52e}, kAny,
     "Stores and barriers held up by an SME access"},
    {"LD_SME_NT_UOP", {0, 0, 0, 0x573}, kAny, "SME load uops handled as non-temporal"},
    {"ST_SME_NT_UOP", {0, 0, 0, 0x574}, kAny, "SME store uops handled as non-temporal"},
    {"LD_SME_NORMAL_UOP", {0, 0, 0, 0x575}, kAny, "Ordinary SME load uops"},
    {"ST_SME_NORMAL_UOP", {0, 0, 0, 0x576}, kAny, "Ordinary SME store uops"},
    {"LDST_SME_PRED_INACTIVE", {0, 0, 0, 0x577}, kAny,
     "SME accesses whose predicate was all false"},
    {"INST_SME_ENGINE_SCALARFP", {0, 0, 0, 0x8a0}, kRetire,
     "Retired scalar FP instructions run by the SME engine"},
    {"INST_SME_ENGINE_LD", {0, 0, 0, 0x8a1}, kRetire, "Retired SME loads"},
    {"INST_SME_ENGINE_ST", {0, 0, 0, 0x8a2}, kRetire, "Retired SME stores"},
    {"INST_SME_ENGINE_ALU", {0, 0, 0, 0x8a3}, kRetire, "Retired SME instructions, memory aside"},
});

struct M5Row {
  std::string_view name;
  std::uint16_t id;
  std::uint16_t counters;
  std::string_view description;
};

// What M5 adds to M4's events.
constexpr auto kM5Rows = std::to_array<M5Row>({
    {"ARM_MEM_ACCESS", 0x13, 0x3fc, "Loads and stores that accessed memory"},
    {"ARM_L1I_CACHE", 0x14, 0x3fc, "Accesses to L1I"},
    {"ARM_MEM_ACCESS_RD", 0x66, 0x3fc, "Reads of memory"},
    {"ARM_MEM_ACCESS_WR", 0x67, 0x3fc, "Writes to memory"},
    {"MAP_DISPATCH_BUBBLE_TAKENBR_SLOT", 0x1e4, 0x3fc, "Rename slots left empty by a taken branch"},
    {"CORE_WAITING_SME_ENGINE_CYCLE", 0x295, 0x3fc, "Cycles spent waiting for the SME engine"},
    {"LDST_OLDEST_MTE_TAG_CHECK_CYCLE", 0x29d, 0x3fc, "Cycles of the oldest access in a tag check"},
    {"LDST_MEM_ACCESS_CHECKED_X2K", 0x580, 0x3fc, "Tag-checked accesses across a 2 KiB boundary"},
    {"INST_BRANCH_CALL_INDIR", 0x891, 0x0fc, "Retired indirect calls"},
    {"INST_MICROCODED", 0x8a4, 0x080, "Retired instructions run from microcode"},
    {"LD_SRC_STORE_NONSPEC", 0x8af, 0x0fc, "Retired loads served by an earlier store"},
    {"LD_SRC_PL2_CACHE_NONSPEC", 0x8b0, 0x0fc, "Retired loads served by the private L2"},
    {"LD_SRC_LL_CACHE_NONSPEC", 0x8b1, 0x0fc, "Retired loads served by the last-level cache"},
    {"LD_SRC_CORE_SAMECLUSTER_NONSPEC", 0x8b2, 0x0fc,
     "Retired loads served by a core of this cluster"},
    {"LD_SRC_OTHERCLUSTER_NONSPEC", 0x8b3, 0x0fc, "Retired loads served by another cluster"},
    {"LD_SRC_OTHERCLUSTER_OTHERDIE_NONSPEC", 0x8b4, 0x0fc,
     "Retired loads served by a cluster of another die"},
    {"LD_SRC_MEMSYS_NONSPEC", 0x8b9, 0x0fc, "Retired loads served by the memory system"},
    {"LD_SRC_MEMSYS_OTHERDIE_NONSPEC", 0x8ba, 0x0fc,
     "Retired loads served by another die's memory"},
    {"BRANCH_BR_INDIR_MISPRED_NONSPEC", 0x8c7, 0x0fc,
     "Retired indirect jumps that were mispredicted"},
    {"PL2_CACHE_ACCESS_MMU", 0x916, 0x3fc, "Accesses to the private L2 by table walks"},
    {"PL2_CACHE_MISS_MMU", 0x917, 0x3fc, "Table walk reads that missed the private L2"},
    {"PL2_CACHE_ACCESS_INSTRUCTION", 0x918, 0x3fc, "Accesses to the private L2 by fetches"},
    {"PL2_CACHE_MISS_INSTRUCTION", 0x919, 0x3fc, "Fetches that missed the private L2"},
    {"PL2_CACHE_ACCESS_LD", 0x91a, 0x3fc, "Accesses to the private L2 by loads"},
    {"PL2_CACHE_MISS_LD", 0x91b, 0x3fc, "Loads that missed the private L2"},
    {"PL2_CACHE_ACCESS_ST", 0x91c, 0x3fc, "Accesses to the private L2 by stores"},
    {"PL2_CACHE_MISS_ST", 0x91d, 0x3fc, "Stores that missed the private L2"},
    {"PL2_CACHE_ACCESS", 0x91e, 0x3fc, "Accesses to the private L2"},
    {"PL2_CACHE_MISS", 0x91f, 0x3fc, "Accesses that missed the private L2"},
    {"ARM_MEM_ACCESS_CHECKED", 0x4024, 0x3fc, "Accesses whose memory tag was checked"},
    {"ARM_MEM_ACCESS_CHECKED_RD", 0x4025, 0x3fc, "Reads whose memory tag was checked"},
    {"ARM_MEM_ACCESS_CHECKED_WR", 0x4026, 0x3fc, "Writes whose memory tag was checked"},
});
// clang-format on

// Apple's recent databases rename one event and drop another.
constexpr std::string_view kOldOrderViolation = "ST_MEMORY_ORDER_VIOLATION_NONSPEC";
constexpr std::string_view kNewOrderViolation = "ST_MEM_ORDER_VIOL_LD_NONSPEC";
constexpr std::uint16_t kDroppedOnM5 = 0x40d;

constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {kOldOrderViolation, kNewOrderViolation},
    {kNewOrderViolation, kOldOrderViolation},
    {"FIXED_CYCLES", "CYCLES"},
    {"FIXED_INSTRUCTIONS", "INSTRUCTIONS"},
    // Perf's generic names, as Linux's driver maps them.
    {"CPU-CYCLES", "CYCLES"},
    {"BRANCHES", "INST_BRANCH"},
    {"BRANCH-INSTRUCTIONS", "INST_BRANCH"},
    {"BRANCH-MISSES", "BRANCH_MISPRED_NONSPEC"},
});

constexpr auto kPartsOfWholes = std::to_array<PartOfWhole>({
    {"INST_BRANCH", "INST_ALL"},
    {"INST_LDST", "INST_ALL"},
    {"INST_INT_ALU", "INST_ALL"},
    {"INST_SIMD_ALU", "INST_ALL"},
    {"INST_BARRIER", "INST_ALL"},
    {"INST_BRANCH_CALL", "INST_BRANCH_TAKEN"},
    {"INST_BRANCH_RET", "INST_BRANCH_TAKEN"},
    {"INST_BRANCH_INDIR", "INST_BRANCH_TAKEN"},
    {"INST_BRANCH_TAKEN", "INST_BRANCH"},
    {"INST_BRANCH_COND", "INST_BRANCH"},
    {"INST_INT_LD", "INST_LDST"},
    {"INST_INT_ST", "INST_LDST"},
    {"INST_SIMD_LD", "INST_LDST"},
    {"INST_SIMD_ST", "INST_LDST"},
    {"INST_SIMD_ALU_VEC", "INST_SIMD_ALU"},
    {"BRANCH_MISPRED_NONSPEC", "INST_BRANCH"},
    {"BRANCH_COND_MISPRED_NONSPEC", "BRANCH_MISPRED_NONSPEC"},
    {"BRANCH_INDIR_MISPRED_NONSPEC", "BRANCH_MISPRED_NONSPEC"},
    {"BRANCH_CALL_INDIR_MISPRED_NONSPEC", "BRANCH_INDIR_MISPRED_NONSPEC"},
    {"BRANCH_RET_INDIR_MISPRED_NONSPEC", "BRANCH_INDIR_MISPRED_NONSPEC"},
    {"L1D_TLB_MISS", "L1D_TLB_ACCESS"},
});

// Restrictions on ids that Apple does not name, which Linux found by experiment on M1.
struct UnnamedRow {
  std::uint16_t id;
  std::uint16_t counters;
};
constexpr auto kUnnamedRows = std::to_array<UnnamedRow>(
    {{0x9f, 0x080}, {0xf5, 0x054}, {0xf6, 0x054}, {0xf7, 0x054}, {0xf8, 0x0fc}, {0xfd, 0x054}});

// The events for which the posted Linux driver allows more counters than Apple does.
struct DriverRow {
  std::string_view chip;
  std::uint16_t id;
  std::uint16_t counters;
};
constexpr auto kWiderInDriver = std::to_array<DriverRow>({
    {"m3", 0x94, 0x3fc},  // the driver has no mask for INST_BRANCH_COND
    {"m3", 0x96, 0x0e0},
    {"m4", 0x896, 0x0fc},
});

// What has been said in public about M1's unnamed ids, in our words.
struct GuessRow {
  std::uint16_t id;
  std::string_view text;
};
constexpr auto kGuessRows = std::to_array<GuessRow>({
    {0x53, "integer uops issued (applecpu)"},
    {0x54, "SIMD and FP uops issued (applecpu)"},
    {0x55, "load and store uops issued (applecpu)"},
    {0x56, "integer uops dispatched (applecpu)"},
    {0x57, "SIMD and FP uops dispatched (applecpu)"},
    {0x58, "load and store uops dispatched (applecpu)"},
    {0x59, "integer uops in the schedulers, summed over cycles (applecpu)"},
    {0x5a, "SIMD or memory uops in the schedulers, summed over cycles (applecpu)"},
    {0x5b, "SIMD or memory uops in the schedulers, summed over cycles (applecpu)"},
    {0x71, "stalls for lack of an integer register (applecpu)"},
    {0x72, "stalls for lack of a SIMD register (applecpu)"},
    {0x73, "stalls for lack of a flags register (applecpu)"},
    {0x74, "stalls for lack of room in the reorder buffer (applecpu)"},
    {0x78, "uops dispatched (applecpu)"},
    {0x7f, "inputs of the integer uops renamed (applecpu)"},
    {0x80, "inputs of the load and store uops renamed (applecpu)"},
    {0x81, "inputs of the SIMD and FP uops renamed (applecpu)"},
    {0x9f, "instructions that test a condition (applecpu's readings)"},
    {0xcd, "rises with mispredicted conditional branches (M1_PMU_Experiments)"},
    {0xce, "rises with mispredicted indirect branches (M1_PMU_Experiments)"},
    {0xd3, "related to L1I misses (so named in XNU 7195)"},
    {0xd5, "rises with mispredicted indirect branches (M1_PMU_Experiments)"},
    {0xe9, "integer results (applecpu)"},
    {0xed, "load and store uops retired (applecpu)"},
    {0xee, "SIMD and FP uops retired (applecpu)"},
    {0xef, "integer uops retired (applecpu)"},
    {0xf5, "follows cycles (applecpu's readings)"},
    {0xf6, "follows cycles (applecpu's readings)"},
    {0xf7, "follows cycles (applecpu's readings)"},
    {0xf8, "follows cycles (applecpu's readings)"},
    {0xfd, "follows cycles (applecpu's readings)"},
});

// Whether the id's mask is taken from another generation, because no source gives one for its own.
bool is_carried_over(Generation generation, std::uint16_t id) {
  return (generation == kM2 && id >= 0xf5) || (generation == kM3 && id == 0x94) ||
         (generation >= kM3 && id == 0x40d);
}

Event restricted_event(Generation generation, std::uint16_t id, std::uint16_t counters) {
  return {.id = {id},
          .counters = {counters},
          .counters_known = true,
          .counters_assumed = is_carried_over(generation, id)};
}

}  // namespace

std::string_view name_of_fixed_event(Counter counter) {
  return counter == kCycleCounter ? "CORE_ACTIVE_CYCLE" : "INST_ALL";
}

std::optional<Counter> fixed_counter_of(std::string_view name) {
  for (const Counter counter : {kCycleCounter, kInstructionCounter}) {
    if (name == name_of_fixed_event(counter)) return counter;
  }
  return std::nullopt;
}

std::string_view synonym_of(std::string_view upper_name) {
  for (const auto& [name, synonym] : kSynonyms) {
    if (name == upper_name) return synonym;
  }
  return {};
}

EventTable perf_driver_events(const Chip& chip) {
  EventTable table(chip);
  for (const DriverRow& row : kWiderInDriver) {
    if (row.chip != chip.name) continue;
    table.merge({.id = {row.id}, .counters = {row.counters}, .counters_known = true});
  }
  return table;
}

// The posted driver widens some masks, and hashintel/hash narrows one event of M4.
bool is_other_published_mask(const Chip& chip, EventId id, CounterMask counters) {
  const auto gives = [&](const DriverRow& row) {
    return row.chip == chip.name && row.id == id.value && row.counters == counters.bits;
  };
  return std::ranges::any_of(kWiderInDriver, gives) || gives({"m4", 0x8c4, 0x0e0});
}

std::span<const PartOfWhole> parts_of_wholes() { return kPartsOfWholes; }

std::vector<Event> published_events(const Chip& chip) {
  const std::span<const Chip> chips = known_chips();
  const auto found = std::find(chips.begin(), chips.end(), chip);
  if (found == chips.end()) return {};
  const auto generation = static_cast<Generation>(found - chips.begin());

  std::vector<Event> events;
  const auto add_named = [&](const auto& row, std::uint16_t id, std::uint16_t counters) {
    Event& event = events.emplace_back(restricted_event(generation, id, counters));
    event.name =
        generation == kM5 && row.name == kOldOrderViolation ? kNewOrderViolation : row.name;
    event.fixed_counter = fixed_counter_of(row.name);
    event.description = row.description;
  };
  const Generation column = std::min(generation, kM4);
  for (const NamedRow& row : kNamedRows) {
    const std::uint16_t id = row.ids[column];
    if (id != 0 && (generation != kM5 || id != kDroppedOnM5))
      add_named(row, id, row.affinity[column]);
  }
  if (generation == kM5) {
    for (const M5Row& row : kM5Rows) add_named(row, row.id, row.counters);
  }
  if (generation <= kM2) {
    for (const UnnamedRow& row : kUnnamedRows) {
      events.push_back(restricted_event(generation, row.id, row.counters));
    }
  }
  if (generation == kM1) {
    for (const GuessRow& row : kGuessRows) {
      events.push_back({.id = {row.id}, .guess = std::string(row.text)});
    }
  }
  return events;
}

}  // namespace m1pmu
