#include "sim/model/prepared.h"

#include <algorithm>
#include <array>

namespace m1pmu {
namespace {

bool is_plain_integer_load(const Instruction& instruction) {
  const std::optional<MemoryAccess>& access = instruction.memory;
  return instruction.kind == Kind::Load && access && access->layout == Layout::Single &&
         !access->vector && !access->exclusive && !access->acquire;
}

void count_branch_classes(const Instruction& instruction, ActivityAmounts& counts) {
  const bool returns = instruction.branch == BranchKind::Return;
  counts.add(Activity::RetiredBranch);
  counts.add(Activity::RetiredCall, instruction.is_call());
  counts.add(Activity::RetiredIndirectCall, instruction.branch == BranchKind::IndirectCall);
  counts.add(Activity::RetiredReturn, returns);
  counts.add(Activity::RetiredIndirect, instruction.is_indirect_branch() && !returns);
  counts.add(Activity::RetiredConditional, instruction.is_conditional_branch());
  counts.add(Activity::RetiredFlagBranch, instruction.branch == BranchKind::OnFlags);
}

// An instruction that moves between the register files counts with the file that it writes.
void count_simd_classes(const Instruction& instruction, ActivityAmounts& counts) {
  if (instruction.operation == Operation::MoveToInteger ||
      instruction.operation == Operation::ConvertToInteger) {
    counts.add(Activity::RetiredIntegerAlu);
    return;
  }
  counts.add(Activity::RetiredSimdAlu);
  counts.add(Activity::RetiredVectorAlu, instruction.has_lanes);
}

void count_classes(const Instruction& instruction, ActivityAmounts& counts) {
  const bool vector = instruction.memory && instruction.memory->vector;
  switch (instruction.kind) {
    case Kind::Integer:
      counts.add(Activity::RetiredIntegerAlu, instruction.operation != Operation::FlagConvert);
      break;
    case Kind::Simd:
      count_simd_classes(instruction, counts);
      break;
    case Kind::Load:
    case Kind::Atomic:
      counts.add(Activity::RetiredLoadStore);
      counts.add(vector ? Activity::RetiredSimdLoad : Activity::RetiredIntegerLoad);
      break;
    case Kind::Store:
      counts.add(Activity::RetiredLoadStore);
      counts.add(vector ? Activity::RetiredSimdStore : Activity::RetiredIntegerStore);
      break;
    case Kind::Branch:
      count_branch_classes(instruction, counts);
      break;
    default:
      counts.add(Activity::RetiredBarrier, instruction.operation == Operation::MemoryBarrier ||
                                               instruction.operation == Operation::SyncBarrier);
      counts.add(Activity::RetiredSyncBarrier, instruction.operation == Operation::SyncBarrier);
      counts.add(Activity::RetiredSpeculationBarrier,
                 instruction.operation == Operation::SpeculationBarrier);
      counts.add(Activity::RetiredInstructionBarrier,
                 instruction.operation == Operation::InstructionBarrier);
  }
  counts.add(Activity::RetiredConditionUse,
             instruction.condition && instruction.reads.contains(Register::flags()));
}

void count_retired_uops(Prepared& prepared) {
  const Instruction& instruction = prepared.instruction;
  ActivityAmounts& counts = prepared.at_retire;
  counts.add(Activity::RetiredUop, prepared.retired_uops);
  counts.add(Activity::RetiredLongInstruction, prepared.retired_uops >= kLongInstructionUops);
  for (const Uop& uop : prepared.uops) {
    const IssueUnit unit = uop.cost.unit;
    const bool crosses = uop.selector.uop_class == class_of(Operation::MoveToInteger) ||
                         uop.selector.uop_class == class_of(Operation::FloatSelect);
    counts.add(Activity::RetiredLoadStoreUop, unit == IssueUnit::LoadStore);
    counts.add(Activity::RetiredSimdResult, unit == IssueUnit::Simd && !crosses);
  }
  counts.add(Activity::RetiredSimdResult, instruction.kind == Kind::Simd && prepared.uops.empty());
  // An atomic update, a compare-and-swap and an extr each have one more integer result, which one
  // of their uops passes to the next.
  const bool loads =
      instruction.memory && instruction.memory->loaded.count(RegisterFile::Integer) > 0;
  const bool computes = instruction.operation == Operation::AtomicUpdate ||
                        instruction.operation == Operation::Extract ||
                        instruction.operation == Operation::CompareAndSwap;
  const bool has_results =
      instruction.kind != Kind::Branch && !(instruction.memory && instruction.memory->exclusive);
  if (has_results) {
    counts.add(Activity::RetiredIntegerResult, instruction.writes.count(RegisterFile::Integer) +
                                                   (computes ? 1 : 0) - (loads ? 1 : 0));
  }
}

void list_resources(Prepared& prepared) {
  const RegisterList& writes = prepared.instruction.writes;
  prepared.resources.add(Resource::Rename, writes.size());
  // An eliminated move shares a register that is already there.
  if (prepared.copy_to == kNoOutput) {
    prepared.resources.add(Resource::IntegerRegister, writes.count(RegisterFile::Integer));
    prepared.resources.add(Resource::FpRegister, writes.count(RegisterFile::Vector));
    prepared.resources.add(Resource::FlagRegister, writes.count(RegisterFile::Flags));
  }
}

void count_mapped_uops(Prepared& prepared) {
  using enum Activity;
  constexpr std::array kMapped = {MappedIntegerUop, MappedLoadStoreUop, MappedSimdUop};
  constexpr std::array kDispatched = {DispatchedIntegerUop, DispatchedLoadStoreUop,
                                      DispatchedSimdUop};
  constexpr std::array kInputs = {IntegerInput, LoadStoreInput, SimdInput};
  ActivityAmounts& counts = prepared.at_map;
  for (std::size_t unit = 0; unit < kIssueUnitCount; ++unit) {
    counts.add(kMapped.at(unit), prepared.mapped_uops.at(unit));
  }
  for (const Uop& uop : prepared.uops) {
    const auto unit = static_cast<std::size_t>(uop.cost.unit);
    counts.add(kDispatched.at(unit));
    counts.add(kInputs.at(unit), uop.inputs.size() - std::ranges::count(uop.inputs, kNoInput) +
                                     (uop.late_input != kNoInput ? 1 : 0));
    // Memory accesses add to LD_UNIT_UOP and ST_UNIT_UOP when they reach the cache. Moves and
    // barriers use those pipes but never reach it, so they are counted here.
    if (uop.cost.unit == IssueUnit::LoadStore && uop.bytes == 0) {
      counts.add(prepared.instruction.kind == Kind::Simd ? LoadUnitUop : StoreUnitUop);
    }
  }
}

}  // namespace

Prepared prepare(const CostTable& costs, const Instruction& instruction) {
  Prepared prepared{crack(costs, instruction), selector_of(instruction)};
  count_mapped_uops(prepared);
  list_resources(prepared);

  prepared.at_map.add(Activity::MappedUop, prepared.retired_uops);
  prepared.at_map.add(Activity::MappedAtomic, instruction.kind == Kind::Atomic);
  prepared.at_retire.add(Activity::RetiredInstruction);
  count_retired_uops(prepared);
  count_classes(instruction, prepared.at_retire);

  prepared.flushes = instruction.operation == Operation::InstructionBarrier ||
                     instruction.operation == Operation::Exception;
  prepared.can_fail =
      instruction.operation == Operation::CompareAndSwap ||
      (instruction.kind == Kind::Store && instruction.memory && instruction.memory->exclusive);
  // The core must be able to roll back to just after anything that can fault or mispredict.
  prepared.ends_group = instruction.memory.has_value() || instruction.kind == Kind::Branch;
  prepared.maps_first = prepared.retired_uops >= kLongInstructionUops;
  prepared.predictable = is_plain_integer_load(instruction);
  if (prepared.uops.empty() && makes_constant(instruction)) {
    Instruction issued = instruction;
    issued.operation = Operation::MoveKeep;
    prepared.if_not_removed = std::make_shared<Prepared>(prepare(costs, issued));
  }
  return prepared;
}

}  // namespace m1pmu
