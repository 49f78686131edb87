#include "backend/sim/wiring.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>

#include "base/random.h"
#include "chip/events.h"

namespace m1pmu {
namespace {

using Meanings = std::map<std::string_view, std::vector<Activity>>;

// What Apple's names mean. A name that is not here, such as an interrupt's or SME's, stays at zero.
Meanings named_meanings(const Chip& chip) {
  using enum Activity;
  return {
      {"CORE_ACTIVE_CYCLE", {Cycle}},
      {"RETIRE_UOP", {RetiredUop}},
      {"INST_ALL", {RetiredInstruction}},
      {"INST_BRANCH", {RetiredBranch}},
      {"INST_BRANCH_CALL", {RetiredCall}},
      {"INST_BRANCH_RET", {RetiredReturn}},
      {"INST_BRANCH_TAKEN", {RetiredTakenBranch}},
      {"INST_BRANCH_INDIR", {RetiredIndirect}},
      {"INST_BRANCH_COND", {chip.name == "m4" ? RetiredConditional : RetiredFlagBranch}},
      {"INST_INT_LD", {RetiredIntegerLoad}},
      {"INST_INT_ST", {RetiredIntegerStore}},
      {"INST_INT_ALU", {RetiredIntegerAlu}},
      {"INST_SIMD_LD", {RetiredSimdLoad}},
      {"INST_SIMD_ST", {RetiredSimdStore}},
      {"INST_SIMD_ALU", {RetiredSimdAlu}},
      {"INST_SIMD_ALU_VEC", {RetiredVectorAlu}},
      {"INST_LDST", {RetiredLoadStore}},
      {"INST_BARRIER", {RetiredBarrier}},
      {"L1D_CACHE_MISS_LD_NONSPEC", {RetiredLoadMiss}},
      {"L1D_CACHE_MISS_ST_NONSPEC", {RetiredStoreMiss}},
      {"L1D_TLB_MISS_NONSPEC", {RetiredDataTlbMiss}},
      {"ST_MEMORY_ORDER_VIOLATION_NONSPEC", {OrderViolation}},
      {"BRANCH_MISPRED_NONSPEC", {Mispredict}},
      {"BRANCH_COND_MISPRED_NONSPEC", {ConditionalMispredict}},
      {"BRANCH_INDIR_MISPRED_NONSPEC", {IndirectMispredict}},
      {"BRANCH_RET_INDIR_MISPRED_NONSPEC", {ReturnMispredict}},
      {"BRANCH_CALL_INDIR_MISPRED_NONSPEC", {IndirectCallMispredict}},
      {"FLUSH_RESTART_OTHER_NONSPEC", {OtherFlush}},
      {"FETCH_RESTART", {FetchRestart}},
      {"L1I_CACHE_MISS_DEMAND", {InstructionCacheMiss}},
      {"L1I_TLB_MISS_DEMAND", {InstructionTlbMiss}},
      {"L1I_TLB_FILL", {InstructionTlbFill}},
      {"L2_TLB_MISS_INSTRUCTION", {InstructionL2TlbMiss}},
      {"MMU_TABLE_WALK_INSTRUCTION", {InstructionTableWalk}},
      {"MAP_UOP", {MappedIntegerUop, MappedLoadStoreUop, MappedSimdUop}},
      {"MAP_INT_UOP", {MappedIntegerUop}},
      {"MAP_LDST_UOP", {MappedLoadStoreUop}},
      {"MAP_SIMD_UOP", {MappedSimdUop}},
      {"MAP_DISPATCH_BUBBLE", {MapBubbleCycle}},
      {"MAP_STALL", {MapStallCycle}},
      {"MAP_STALL_DISPATCH", {MapDispatchStallCycle}},
      {"MAP_REWIND", {MapRewindCycle}},
      {"SCHEDULE_UOP", {IssuedUop}},
      {"SCHEDULE_EMPTY", {SchedulerEmptyCycle}},
      {"LD_UNIT_UOP", {LoadUnitUop}},
      {"ST_UNIT_UOP", {StoreUnitUop}},
      {"LD_NT_UOP", {NonTemporalLoad}},
      {"ST_NT_UOP", {NonTemporalStore}},
      {"LDST_X64_UOP", {LineCrossing}},
      {"LDST_XPG_UOP", {PageCrossing}},
      {"ATOMIC_OR_EXCLUSIVE_SUCC", {AtomicSuccess}},
      {"ATOMIC_OR_EXCLUSIVE_FAIL", {AtomicFailure}},
      {"L1D_CACHE_MISS_LD", {LoadMiss}},
      {"L1D_CACHE_MISS_ST", {StoreMiss}},
      {"L1D_CACHE_WRITEBACK", {WriteBack}},
      {"L1D_TLB_ACCESS", {DataTlbAccess}},
      {"L1D_TLB_MISS", {DataTlbMiss}},
      {"L1D_TLB_FILL", {DataTlbFill}},
      {"L2_TLB_MISS_DATA", {DataL2TlbMiss}},
      {"MMU_TABLE_WALK_DATA", {DataTableWalk}},
      {"ARM_L1D_CACHE", {LoadUnitUop, StoreUnitUop}},
      {"ARM_L1D_CACHE_RD", {LoadUnitUop}},
      {"ARM_L1D_CACHE_REFILL", {LoadMiss, StoreMiss}},
      {"ARM_L1D_CACHE_LMISS_RD", {LoadMiss}},
      {"ARM_BR_PRED", {RetiredBranch}},
      {"ARM_BR_MIS_PRED", {Mispredict}},
      {"ARM_STALL", {MapBubbleCycle, MapStallCycle}},
      {"ARM_STALL_FRONTEND", {MapBubbleCycle}},
      {"ARM_STALL_BACKEND", {MapStallCycle}},
  };
}

struct UnnamedEvent {
  EventId narrow_id;  // M1 and M2: where Dougall Johnson's Firestorm readings show such an event
  EventId wide_id;    // M3 and M4: made up, by keeping the low byte as the named events do
  Activity activity;
  CounterMask counters = kProgrammableCounters;
};

constexpr CounterMask kCounters246{0x054};
constexpr CounterMask kCounters2To7{0x0fc};
constexpr CounterMask kCounters5To7{0x0e0};

constexpr UnnamedEvent kUnnamedEvents[] = {
    {{0x52}, {0x352}, Activity::IssuedUop},
    {{0x53}, {0x353}, Activity::IssuedIntegerUop},
    {{0x54}, {0x354}, Activity::IssuedSimdUop},
    {{0x55}, {0x355}, Activity::IssuedLoadStoreUop},
    {{0x56}, {0x356}, Activity::DispatchedIntegerUop},
    {{0x57}, {0x357}, Activity::DispatchedSimdUop},
    {{0x58}, {0x358}, Activity::DispatchedLoadStoreUop},
    {{0x6d}, {0x26d}, Activity::UnflushedCycle},
    {{0x6e}, {0x26e}, Activity::UnflushedCycle},
    {{0x78}, {0x278}, Activity::DispatchedUop},
    {{0x7f}, {0x27f}, Activity::IntegerInput},
    {{0x80}, {0x280}, Activity::LoadStoreInput},
    {{0x81}, {0x281}, Activity::SimdInput},
    {{0x82}, {0x282}, Activity::RetireIdleCycle},
    {{0x9f}, {}, Activity::RetiredConditionUse, CounterMask::of(7)},
    {{}, {0x5a9}, Activity::L2Miss},
    {{0xd3}, {0x1d3}, Activity::InstructionCacheFill},
    {{0xf5}, {0x2f5}, Activity::Cycle, kCounters246},
    {{0xf6}, {0x2f6}, Activity::UnflushedCycle, kCounters246},
    {{0xf7}, {0x2f7}, Activity::Cycle, kCounters246},
    {{0xf8}, {0x2f8}, Activity::UnflushedCycle, kCounters2To7},
    {{0xfd}, {0x2fd}, Activity::Cycle, kCounters246},
};

constexpr int kLowByteBits = 8;
constexpr unsigned kByteValues = 1U << kLowByteBits;

// On M1 two events were seen to count beyond Apple's mask, where Linux's first table had them.
CounterMask counting_mask(const Chip& chip, const Event& event) {
  const bool wider = event.name == "INST_INT_ST" || event.name == "INST_LDST";
  return chip.name == "m1" && wider ? kCounters5To7 : event.counters;
}

std::vector<unsigned> shuffled_range(unsigned begin, unsigned end, Random& random) {
  std::vector<unsigned> values(end - begin);
  std::iota(values.begin(), values.end(), begin);
  random.shuffle(values);
  return values;
}

void scramble_ids(std::vector<Wire>& wires, Random& random) {
  std::map<unsigned, std::vector<Wire*>> pages;
  for (Wire& wire : wires) pages[wire.id.value >> kLowByteBits].push_back(&wire);
  const bool one_byte = pages.rbegin()->first == 0;
  const auto high_bytes = shuffled_range(0, one_byte ? 1 : kByteValues, random);

  auto high_byte = high_bytes.begin();
  for (const auto& page : pages) {
    const auto low_bytes = shuffled_range(1, kByteValues, random);
    auto low_byte = low_bytes.begin();
    for (Wire* wire : page.second) {
      wire->id = {static_cast<std::uint16_t>(*high_byte << kLowByteBits | *low_byte++)};
    }
    ++high_byte;
  }
}

// Deals the masks out afresh and renumbers the counters, so that no habit of Apple's survives.
void scramble_masks(std::vector<Wire>& wires, Random& random) {
  const auto renumbered = shuffled_range(kFirstProgrammable, kCounterCount, random);
  std::vector<CounterMask> masks;
  for (const Wire& wire : wires) {
    CounterMask& mask = masks.emplace_back();
    for (const Counter counter : wire.counters.list()) {
      mask = mask | CounterMask::of(static_cast<Counter>(renumbered[counter - kFirstProgrammable]));
    }
  }
  random.shuffle(masks);
  for (std::size_t index = 0; index < wires.size(); ++index) wires[index].counters = masks[index];
}

}  // namespace

std::uint64_t Wire::count(const ActivityCounts& counts) const {
  std::uint64_t sum = 0;
  for (const Activity activity : activities) sum += counts[activity];
  return sum;
}

Wiring::Wiring(const Chip& chip) {
  const EventTable table(chip);
  const Meanings meanings = named_meanings(chip);
  for (const Event& event : table.events()) {
    const auto meaning = meanings.find(event.name);
    if (meaning == meanings.end()) continue;
    wires_.push_back({event.id, counting_mask(chip, event), meaning->second, event.id});
  }
  for (const UnnamedEvent& event : kUnnamedEvents) {
    const EventId id = chip.selector_bits > kLowByteBits ? event.wide_id : event.narrow_id;
    if (id && table.at(id).name.empty()) {
      wires_.push_back({id, event.counters, {event.activity}, id});
    }
  }
  sort();
}

Wiring Wiring::scrambled(std::uint64_t seed) const {
  Random random(derive_seed(seed, "scramble"));
  Wiring result = *this;
  scramble_ids(result.wires_, random);
  scramble_masks(result.wires_, random);
  result.sort();
  return result;
}

const Wire* Wiring::find(EventId id) const {
  const auto wire = std::lower_bound(wires_.begin(), wires_.end(), id,
                                     [](const Wire& each, EventId key) { return each.id < key; });
  return wire != wires_.end() && wire->id == id ? &*wire : nullptr;
}

void Wiring::sort() {
  std::sort(wires_.begin(), wires_.end(), [](const Wire& a, const Wire& b) { return a.id < b.id; });
}

}  // namespace m1pmu
