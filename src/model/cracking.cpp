#include "model/cracking.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "isa/encoding.h"

namespace m1pmu {
namespace {

using Slots = std::vector<Slot>;

// The most that one load or store uop moves.
constexpr unsigned kBeatBytes = 16;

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
  Cracker(const CostTable& costs, const Instruction& instruction)
      : costs_(costs),
        instruction_(instruction),
        selector_(selector_of(instruction)),
        own_(costs.of(selector_)),
        reads_(slots_of(instruction.reads)),
        writes_(slots_of(instruction.writes)),
        cracked_{.instruction = instruction,
                 .ordering = own_.ordering,
                 .serial_cycles = own_.alone,
                 .fuses_with = own_.fuses} {}

  Cracked crack() {
    if (instruction_.memory) {
      crack_access(*instruction_.memory);
    } else if (own_.uop.pipes == 0) {
      never_issue();
    } else if (instruction_.operation == Operation::VectorTable) {
      crack_table_lookup();
    } else {
      crack_steps();
    }
    return std::move(cracked_);
  }

 private:
  // A uop that retires without issuing.
  void add_mapped(IssueUnit unit) {
    ++cracked_.retired_uops;
    ++cracked_.mapped_uops.at(static_cast<std::size_t>(unit));
  }

  // A uop that issues, and retires as a part of another.
  Uop& add_issued(const Selector& selector, const Slots& inputs, const Slots& outputs) {
    const ClassCost cost = costs_.of(selector);
    Uop uop{.cost = cost.uop, .selector = selector, .issues = cost.issues};
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      uop.inputs.at(index) = inputs[index];
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      uop.outputs.at(index) = outputs[index];
    }
    return cracked_.uops.emplace_back(uop);
  }

  // Adds a uop that issues and retires. If its class retires as several uops, only one of them
  // counts as mapped to a unit.
  Uop& add(const Selector& selector, const Slots& inputs, const Slots& outputs) {
    Uop& uop = add_issued(selector, inputs, outputs);
    if (const unsigned retired = costs_.of(selector).retired_uops; retired != 0) {
      add_mapped(uop.cost.unit);
      cracked_.retired_uops += retired - 1;
    }
    return uop;
  }

  // The selector for a helper uop, such as a shift of an index. The instruction's traits do not
  // apply to it.
  static Selector plain(Operation operation) { return {class_of(operation)}; }

  void never_issue() {
    cracked_.retired_uops = own_.retired_uops;
    if (instruction_.kind != Kind::Integer && instruction_.kind != Kind::Simd) return;
    cracked_.copy_from = reads_.empty() ? kNoInput : reads_.front();
    cracked_.copy_to = writes_.empty() ? kNoOutput : writes_.front();
    // On a real M1 an eliminated move still counts in MAP_INT_UOP or MAP_SIMD_UOP, but the zeroing
    // of a vector does not.
    if (instruction_.operation == Operation::VectorZero) return;
    const IssueUnit unit = instruction_.kind == Kind::Simd ? IssueUnit::Simd : IssueUnit::Integer;
    cracked_.mapped_uops.at(static_cast<std::size_t>(unit)) = 1;
  }

  // Removes from `inputs`, and returns, the register that the result is merged with, as in `extr`
  // or an accumulation. Only the last of the instruction's uops waits for it.
  Slots take_merged_input(Slots& inputs) const {
    const bool extracts = instruction_.operation == Operation::Extract;
    if (inputs.empty() || !(extracts || instruction_.accumulator)) return {};
    const auto place = extracts ? inputs.begin() : inputs.end() - 1;
    Slots merged = {*place};
    inputs.erase(place);
    return merged;
  }

  // Emits the class's `first` uops, its own uop and its `then` uops, each feeding the next.
  void crack_steps() {
    std::vector<UopClass> steps = own_.first;
    steps.push_back(selector_.uop_class);
    steps.insert(steps.end(), own_.then.begin(), own_.then.end());
    Slots inputs = reads_;
    const Slots merged = steps.size() > 1 ? take_merged_input(inputs) : Slots{};
    for (const UopClass& step : steps) {
      const bool last = &step == &steps.back();
      Uop& uop = add({step, selector_.traits}, last ? joined(inputs, merged) : inputs,
                     last ? writes_ : Slots{temporary()});
      if (step == class_of(Operation::Divide)) uop.role = UopRole::Divide;
      inputs = {temporary()};
    }
    Uop& uop = cracked_.uops.back();
    if (steps.size() == 1 && uop.cost.accumulator_lead != 0 && instruction_.accumulator) {
      uop.late_input = std::exchange(uop.inputs.at(reads_.size() - 1), kNoInput);
    }
  }

  // A SIMD uop can read three registers: the indices, and either two tables or one table and the
  // result so far. A longer tbl or tbx therefore takes several uops.
  void crack_table_lookup() {
    const Selector& step = selector_;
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

  void crack_access(const MemoryAccess& access) {
    if (access.addressing != Addressing::Literal) {
      address_ = {access.base.id};
    }
    if (access.index && access.addressing == Addressing::RegisterOffset) {
      address_.push_back(access.index->id);
    }
    if (access.index && access.index_shift == 4) {
      // The address adder can shift an index by three bits at most, so a shift by four takes a uop.
      add(plain(Operation::Shift), {access.index->id}, {temporary()});
      address_.back() = temporary();
    }
    if (instruction_.authenticates) {
      add(plain(Operation::PointerAuthenticate), address_, {temporary()});
      address_ = {temporary()};
    }
    if (instruction_.kind == Kind::Prefetch) {
      Uop& uop = add(selector_, address_, {});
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
    // An atomic's load uop has the atomic's cost, and its store uops cost what a plain store does.
    const bool own = role == UopRole::Load || instruction_.kind != Kind::Atomic;
    Uop& uop = add(own ? selector_ : plain(Operation::Store), joined(address_, data), outputs);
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
      // One load uop can fill two registers, but each register takes a mapped uop.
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
    const Selector shuffle = plain(Operation::VectorPermute);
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
    const Selector shuffle = plain(Operation::VectorPermute);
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
    const Slot old_value = cracked_.uops.front().outputs.front();
    if (instruction_.operation == Operation::CompareAndSwap) {
      // The core predicts success, so the result does not wait for the comparison.
      add_beat(access, UopRole::Store, 0, slice(stored, 0, 2), {});
      add_beat(access, UopRole::Store, 0, slice(stored, 2, 2), {});
      add_mapped(IssueUnit::Integer);
    } else if (instruction_.operation == Operation::AtomicUpdate) {
      add(plain(Operation::Add), joined(stored, {old_value}), {temporary(1)});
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
    add_issued(plain(Operation::Add), inputs, {access.base.id});
    // The write-back takes a mapped uop of its own only in an integer load. In a store or a vector
    // load, it can be the access's one integer result.
    if (instruction_.kind == Kind::Load && !access.vector) {
      add_mapped(IssueUnit::Integer);
    }
  }

  const CostTable& costs_;
  const Instruction& instruction_;
  Selector selector_;
  ClassCost own_;
  Slots reads_;
  Slots writes_;
  Slots address_;
  Cracked cracked_;
};

}  // namespace

Cracked crack(const CostTable& costs, const Instruction& instruction) {
  return Cracker(costs, instruction).crack();
}

bool issue_as_one(const Cracked& first, const Cracked& second) {
  if (first.fuses_with.empty() || first.uops.size() > 1 || second.uops.size() != 1) return false;
  // An instruction that fuses with an eliminated move is eliminated too, which is impossible for a
  // branch or a memory access.
  const Kind kind = second.instruction.kind;
  if (first.uops.empty() && kind != Kind::Integer && kind != Kind::Simd) return false;
  return std::ranges::any_of(first.fuses_with, [&](const Follower& each) {
    return each.selector.matches(second.uops[0].selector) &&
           link_of(first.instruction, second.instruction) <= each.link;
  });
}

Cracked fused(const Cracked& first, const Cracked& second) {
  Cracked pair = second;
  pair.retired_uops += first.retired_uops;
  pair.fuses_with.clear();
  if (first.uops.empty()) {
    pair.copy_from = first.copy_from;
    pair.copy_to = second.uops.front().outputs.front();
    pair.uops.clear();
    return pair;
  }
  const Uop& before = first.uops.front();
  const Uop& after = second.uops.front();
  Uop& uop = pair.uops.front() = second.instruction.memory ? after : before;
  uop.inputs = before.inputs;
  uop.outputs = before.outputs;
  uop.cost.latency = std::max(before.cost.latency, after.cost.latency);
  if (second.instruction.kind == Kind::Branch) uop.cost.group = after.cost.group;
  const auto add_unless_output = [&](Slot slot, auto& slots, Slot unused) {
    auto* const free = std::ranges::find(slots, unused);
    if (free != slots.end() && std::ranges::count(before.outputs, slot) == 0) *free = slot;
  };
  for (const Slot input : after.inputs) add_unless_output(input, uop.inputs, kNoInput);
  for (const Slot output : after.outputs) add_unless_output(output, uop.outputs, kNoOutput);
  return pair;
}

ExecutionUnit unit_of(const Uop& uop) {
  if (uop.cost.unit == IssueUnit::Integer) return ExecutionUnit::Integer;
  if (uop.cost.unit == IssueUnit::Simd) return ExecutionUnit::Simd;
  // Integers reach the vector registers through a load pipe, and barriers take a store pipe.
  const bool loads = uop.role == UopRole::Load || uop.role == UopRole::Prefetch ||
                     uop.selector.uop_class == class_of(Operation::MoveToVector);
  return loads ? ExecutionUnit::Load : ExecutionUnit::Store;
}

bool makes_constant(const Instruction& instruction) {
  constexpr encoding::Pattern kMoveZero = ".10 100101 .. 0000000000000000";
  return instruction.operation == Operation::Address ||
         (instruction.operation == Operation::MoveImmediate &&
          !kMoveZero.matches(encoding::Word(instruction.word)));
}

}  // namespace m1pmu
