#include "sim/model/cracking.h"

#include <algorithm>
#include <array>
#include <vector>

namespace m1pmu {
namespace {

using Slots = std::vector<Slot>;

// The most that one load or store uop moves.
constexpr unsigned kBeatBytes = 16;

struct UnitActivities {
  Activity mapped;
  Activity dispatched;
  Activity input;
};
constexpr std::array<UnitActivities, kIssueUnitCount> kUnitActivities = {{
    {Activity::MappedIntegerUop, Activity::DispatchedIntegerUop, Activity::IntegerInput},
    {Activity::MappedLoadStoreUop, Activity::DispatchedLoadStoreUop, Activity::LoadStoreInput},
    {Activity::MappedSimdUop, Activity::DispatchedSimdUop, Activity::SimdInput},
}};

const UnitActivities& activities_of(IssueUnit unit) {
  return kUnitActivities.at(static_cast<std::size_t>(unit));
}

Slot temporary(unsigned index = 0) { return kFirstTemporary + index; }

Slots slots_of(const RegisterList& registers) {
  Slots slots;
  for (const Register each : registers) {
    slots.push_back(each.id);
  }
  return slots;
}

// Up to `count` of them.
Slots slice(const Slots& slots, std::size_t first, std::size_t count) {
  Slots part;
  for (std::size_t index = first; index < std::min(first + count, slots.size()); ++index) {
    part.push_back(slots[index]);
  }
  return part;
}

Slots joined(Slots first, const Slots& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Cracker {
 public:
  Cracker(CoreDesign design, Prepared& prepared)
      : design_(design),
        prepared_(prepared),
        instruction_(prepared.instruction),
        reads_(slots_of(instruction_.reads)),
        writes_(slots_of(instruction_.writes)) {}

  void crack() {
    if (instruction_.memory) {
      crack_access(*instruction_.memory);
    } else if (is_eliminated()) {
      eliminate();
    } else {
      crack_operation();
    }
  }

 private:
  // A uop that retires without issuing.
  void add_mapped(IssueUnit unit) {
    ++prepared_.retired_uops;
    prepared_.at_map.add(activities_of(unit).mapped);
  }

  // A uop that issues, and retires as a part of another.
  Uop& add_issued(UopCost cost, const Slots& inputs, const Slots& outputs) {
    Uop uop{.cost = cost};
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      uop.inputs.at(index) = inputs[index];
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      uop.outputs.at(index) = outputs[index];
    }
    const UnitActivities& activities = activities_of(unit_of(cost.pipes));
    prepared_.at_map.add(activities.dispatched);
    prepared_.at_map.add(activities.input, inputs.size());
    return prepared_.uops.emplace_back(uop);
  }

  Uop& add(UopCost cost, const Slots& inputs, const Slots& outputs) {
    add_mapped(unit_of(cost.pipes));
    return add_issued(cost, inputs, outputs);
  }

  [[nodiscard]] UopCost cost(Operation operation) const { return cost_of(design_, operation); }

  [[nodiscard]] bool is_eliminated() const {
    switch (instruction_.operation) {
      case Operation::Move:
        return instruction_.register_bits == 64 || reads_.empty();
      case Operation::VectorMove:
        return instruction_.register_bits == 128;
      case Operation::MoveImmediate:
      case Operation::VectorZero:
        return true;
      default:
        return false;
    }
  }

  void eliminate() {
    if (instruction_.operation == Operation::VectorZero) {
      prepared_.retired_uops = 1;  // on a real M1 it is no unit's uop, though a move is
    } else {
      add_mapped(instruction_.kind == Kind::Simd ? IssueUnit::Simd : IssueUnit::Integer);
    }
    prepared_.copy_from = reads_.empty() ? kNoInput : reads_.front();
    prepared_.copy_to = writes_.empty() ? kNoOutput : writes_.front();
  }

  void crack_operation() {
    constexpr std::uint8_t kFlushUops = 4;
    switch (instruction_.operation) {
      case Operation::Unknown:
      case Operation::Nop:
      case Operation::WriteSystem:
      case Operation::Exception:
        prepared_.retired_uops = 1;
        break;
      case Operation::InstructionBarrier:
        prepared_.retired_uops = kFlushUops;
        break;
      case Operation::SpeculationBarrier:
        add_barrier();
        prepared_.retired_uops = kFlushUops;
        break;
      case Operation::MemoryBarrier:
      case Operation::SyncBarrier:
      case Operation::ClearExclusive:
      case Operation::CacheMaintenance:
        add_barrier();
        break;
      case Operation::Extract:
        add(cost(Operation::Extract), slice(reads_, 1, 1), {temporary()});
        add(cost(Operation::Logic), joined(slice(reads_, 0, 1), {temporary()}), writes_);
        break;
      case Operation::VectorTable:
        crack_table_lookup();
        break;
      case Operation::MoveToVector:
      case Operation::InsertToVector:
      case Operation::ConvertToVector:
        crack_move_to_vector();
        break;
      case Operation::MoveToInteger:
      case Operation::ConvertToInteger:
        crack_move_to_integer();
        break;
      default:
        add_single_uop();
    }
  }

  void add_single_uop() {
    if (instruction_.branch == BranchKind::Jump) {
      prepared_.retired_uops = 1;  // the front end has done all that there is to do
      return;
    }
    Uop& uop = add(cost_of(design_, instruction_), reads_, writes_);
    uop.role = instruction_.operation == Operation::Divide ? UopRole::Divide : UopRole::Compute;
    uop.issues = instruction_.modifier == Modifier::None ? 1 : 2;
    if (uop.cost.accumulator_lead != 0 && instruction_.accumulator) {
      uop.late_input = std::exchange(uop.inputs.at(reads_.size() - 1), kNoInput);
    }
  }

  void add_barrier() {
    add({Pipes::Store}, reads_, {});
    prepared_.at_map.add(Activity::StoreUnitUop);
  }

  // A SIMD uop has three inputs: the indices, and either two tables or one and the result so far.
  void crack_table_lookup() {
    const UopCost step = cost(Operation::VectorTable);
    const Slot indices = reads_.at(1);
    const bool merges = instruction_.accumulator.has_value();
    const Slots tables = joined({reads_.front()}, slice(reads_, merges ? 3 : 2, reads_.size()));
    if (merges) {
      Slot so_far = writes_.front();
      for (std::size_t index = 0; index < tables.size(); ++index) {
        const Slot result = index + 1 == tables.size() ? writes_.front() : temporary();
        add(step, {indices, tables[index], so_far}, {result});
        so_far = result;
      }
    } else if (tables.size() <= 2) {
      add(step, joined(tables, {indices}), writes_);
    } else {
      add(step, {tables[0], tables[1], indices}, {temporary(0)});
      if (tables.size() == 3) {
        add(step, {temporary(0), tables[2], indices}, writes_);
      } else {
        add(step, {tables[2], tables[3], indices}, {temporary(1)});
        add(step, {temporary(0), temporary(1)}, writes_);
      }
    }
  }

  // Integers reach the vector registers through a load pipe.
  void crack_move_to_vector() {
    const bool only_moves = instruction_.operation == Operation::MoveToVector;
    const bool converts = instruction_.operation == Operation::ConvertToVector;
    const Slots source = slice(reads_, 0, instruction_.reads.count(RegisterFile::Integer));
    add(cost(Operation::MoveToVector), source, only_moves ? writes_ : Slots{temporary()});
    prepared_.at_map.add(Activity::LoadUnitUop);
    if (!only_moves) {
      add(cost(converts ? Operation::FloatConvert : Operation::VectorPermute),
          joined({temporary()}, slice(reads_, source.size(), 1)), writes_);
    }
  }

  void crack_move_to_integer() {
    Slots source = reads_;
    if (instruction_.operation == Operation::ConvertToInteger) {
      add(cost(Operation::FloatConvert), source, {temporary()});
      source = {temporary()};
    }
    UopCost crossing = cost(Operation::MoveToInteger);
    if (instruction_.writes.contains(Register::flags())) {
      crossing.busy = 2;  // for two results
    }
    add({Pipes::SimdToInteger, 2}, source, {temporary()});
    add_issued(crossing, {temporary()}, writes_);
  }

  void crack_access(const MemoryAccess& access) {
    if (access.addressing != Addressing::Literal) {
      address_ = {access.base.id};
    }
    if (access.index && access.addressing == Addressing::RegisterOffset) {
      address_.push_back(access.index->id);
    }
    if (access.index && access.index_shift == 4) {
      // The address adder shifts by three at most.
      add(cost(Operation::Shift), {access.index->id}, {temporary()});
      address_.back() = temporary();
    }
    if (instruction_.authenticates) {
      add(cost(Operation::PointerAuthenticate), address_, {temporary()});
      address_ = {temporary()};
    }
    if (instruction_.kind == Kind::Prefetch) {
      Uop& uop = add(cost(Operation::Prefetch), address_, {});
      uop.role = UopRole::Prefetch;
      uop.bytes = 1;
    } else if (instruction_.kind == Kind::Atomic) {
      crack_atomic(access);
    } else if (instruction_.kind == Kind::Load) {
      crack_load(access);
    } else {
      crack_store(access);
    }
    if (access.writes_back()) {
      add_write_back(access);
    }
  }

  static unsigned beats_of(const MemoryAccess& access) {
    return (access.bytes + kBeatBytes - 1) / kBeatBytes;
  }

  void add_beat(const MemoryAccess& access, UopRole role, unsigned beat, const Slots& data,
                const Slots& outputs) {
    Uop& uop =
        add({role == UopRole::Load ? Pipes::Load : Pipes::Store}, joined(address_, data), outputs);
    uop.role = role;
    uop.offset = beat * kBeatBytes;
    uop.bytes = std::min(access.bytes - beat * kBeatBytes, kBeatBytes);
  }

  static bool moves_whole_registers(const MemoryAccess& access) {
    return access.interleave == 1 && access.layout != Layout::Lane &&
           access.layout != Layout::Replicate;
  }

  void crack_load(const MemoryAccess& access) {
    const Slots loaded = slots_of(access.loaded);
    const unsigned beats = beats_of(access);
    if (moves_whole_registers(access)) {
      // A beat can fill two registers, but each of them is a uop to the mapper.
      const unsigned per_beat = (access.registers + beats - 1) / beats;
      for (unsigned beat = 0; beat < beats; ++beat) {
        add_beat(access, UopRole::Load, beat, {}, slice(loaded, beat * per_beat, per_beat));
      }
      for (unsigned extra = beats; extra < access.registers; ++extra) {
        add_mapped(IssueUnit::LoadStore);
      }
      return;
    }
    Slots parts;
    for (unsigned beat = 0; beat < beats; ++beat) {
      parts.push_back(temporary(beat));
      add_beat(access, UopRole::Load, beat, {}, {parts.back()});
    }
    const UopCost shuffle = cost(Operation::VectorPermute);
    for (const Slot target : loaded) {
      if (beats == 4) {
        add(shuffle, slice(parts, 0, 2), {target});
        add(shuffle, joined(slice(parts, 2, 2), {target}), {target});
      } else {
        add(shuffle, access.layout == Layout::Lane ? joined(parts, {target}) : parts, {target});
      }
    }
  }

  void crack_store(const MemoryAccess& access) {
    const Slots stored = slots_of(access.stored);
    if (!access.vector) {
      const Slots status = access.exclusive ? writes_ : Slots{};
      add_beat(access, UopRole::Store, 0, stored, status);
      return;
    }
    const unsigned beats = beats_of(access);
    const unsigned per_beat = (access.registers + beats - 1) / beats;
    const bool interleaves = access.layout == Layout::Multiple && access.interleave > 1;
    const UopCost shuffle = cost(Operation::VectorPermute);
    for (unsigned beat = 0; beat < beats; ++beat) {
      // A store reads one vector register, so anything else is gathered into one first.
      Slots data = interleaves ? stored : slice(stored, beat * per_beat, per_beat);
      if (data.size() == 4) {
        add(shuffle, slice(data, 0, 2), {temporary()});
        data = joined(slice(data, 2, 2), {temporary()});
      }
      if (data.size() > 1 || access.layout == Layout::Lane) {
        add(shuffle, data, {temporary()});
        data = {temporary()};
      }
      add_beat(access, UopRole::Store, beat, data, {});
    }
  }

  void crack_atomic(const MemoryAccess& access) {
    const Slots stored = slots_of(access.stored);
    add_beat(access, UopRole::Load, 0, {}, writes_.empty() ? Slots{temporary()} : writes_);
    const Slot old_value = prepared_.uops.front().outputs.front();
    if (instruction_.operation == Operation::CompareAndSwap) {
      // The core predicts success, so the result does not wait for the comparison.
      add_beat(access, UopRole::Store, 0, slice(stored, 0, 2), {});
      add_beat(access, UopRole::Store, 0, slice(stored, 2, 2), {});
      add_mapped(IssueUnit::Integer);
    } else if (instruction_.operation == Operation::AtomicUpdate) {
      add(cost(Operation::Add), joined(stored, {old_value}), {temporary(1)});
      add_beat(access, UopRole::Store, 0, {temporary(1)}, {});
    } else {
      add_beat(access, UopRole::Store, 0, stored, {});
    }
    if (access.layout == Layout::Pair) {
      add_mapped(IssueUnit::LoadStore);
      add_mapped(IssueUnit::Integer);
    }
  }

  void add_write_back(const MemoryAccess& access) {
    Slots inputs = {access.base.id};
    if (access.index) {
      inputs.push_back(access.index->id);
    }
    add_issued(cost(Operation::Add), inputs, {access.base.id});
    // Other accesses have an integer result to spare.
    if (instruction_.kind == Kind::Load && !access.vector) {
      add_mapped(IssueUnit::Integer);
    }
  }

  CoreDesign design_;
  Prepared& prepared_;
  const Instruction& instruction_;
  Slots reads_;
  Slots writes_;
  Slots address_;
};

}  // namespace

void crack(CoreDesign design, Prepared& prepared) { Cracker(design, prepared).crack(); }

}  // namespace m1pmu
