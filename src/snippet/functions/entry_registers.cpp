#include "snippet/functions/entry_registers.h"

#include <cstring>
#include <map>

#include "isa/operands.h"

namespace m1pmu {
namespace {

using CodePlace = std::pair<std::size_t, std::uint64_t>;  // a section, and an offset into it

class CodeGraph {
 public:
  explicit CodeGraph(const ElfObject& object) : object_(object) {
    for (std::size_t section = 0; section < object.sections.size(); ++section) {
      if (!object.sections[section].loaded) continue;
      for (const ElfRelocation& one : object.sections[section].relocations) {
        const ElfSymbol& symbol = object.symbols[one.symbol];
        targets_[{section, one.offset}] = {symbol.section, symbol.value + one.addend};
      }
    }
  }

  // The instruction at `place`. Its kind is Unknown if that is outside the object's code.
  Instruction at(CodePlace place) const {
    const std::string_view bytes =
        place.first < object_.sections.size() ? object_.sections[place.first].bytes : "";
    std::uint32_t word = 0;
    if (bytes.size() < sizeof word || place.second > bytes.size() - sizeof word) return {};
    std::memcpy(&word, &bytes[place.second], sizeof word);
    return decode(word);
  }

  // The places that can run next. A call leads into the callee only, and not to the instruction
  // after it, since the callee may overwrite every argument register.
  std::vector<CodePlace> successors(CodePlace place) const {
    const Instruction instruction = at(place);
    std::vector<CodePlace> next;
    if (instruction.is_direct_branch()) {
      next.push_back(targets_.contains(place)
                         ? targets_.at(place)
                         : CodePlace{place.first, place.second + instruction.branch_offset});
    }
    const bool ends =
        instruction.kind == Kind::Unknown || instruction.operation == Operation::Exception;
    if (instruction.is_conditional_branch() || (instruction.branch == BranchKind::None && !ends)) {
      next.emplace_back(place.first, place.second + kInstructionBytes);
    }
    return next;
  }

  // The reachable instructions in reverse postorder: each comes after those that lead to it, unless
  // they do so by a loop's backward branch.
  std::vector<CodePlace> in_order(CodePlace entry) const {
    std::vector<CodePlace> finished;
    std::set<CodePlace> seen = {entry};
    std::vector<std::pair<CodePlace, std::vector<CodePlace>>> path = {{entry, successors(entry)}};
    while (!path.empty()) {
      if (path.back().second.empty()) {
        finished.push_back(path.back().first);
        path.pop_back();
        continue;
      }
      const CodePlace next = path.back().second.back();
      path.back().second.pop_back();
      if (seen.insert(next).second) path.emplace_back(next, successors(next));
    }
    return {finished.rbegin(), finished.rend()};
  }

 private:
  const ElfObject& object_;
  std::map<CodePlace, CodePlace> targets_;
};

// Whether this read proves that the register holds an argument. Many reads do not: hand-written
// code often shuffles or computes lanes that it never uses, and compilers save registers in pairs
// and emit a `csel` with an input that is not set.
bool needs_value(const Instruction& instruction, Register read) {
  if (instruction.accumulator == read && instruction.writes.contains(read)) return false;
  if (const auto& access = instruction.memory) {
    return access->base != Register::sp() && !access->loaded.contains(read);
  }
  if (read.file() == RegisterFile::Integer)
    return instruction.operation != Operation::Select && instruction.kind != Kind::System;
  return instruction.operation >= Operation::FloatMove ||
         instruction.operation == Operation::VectorMove ||
         (instruction.by_element && instruction.reads.size() == 1);
}

}  // namespace

EntryRegisters::EntryRegisters(const ElfObject& object, const ElfSymbol& function) {
  struct State {
    Set always_unwritten;
    Set ever_unwritten;
    unsigned unused_x0_bytes = 0;
    bool in_callee = false;
  };
  const CodeGraph graph(object);
  const CodePlace entry{function.section, function.value};
  std::map<CodePlace, State> states = {{entry, {Set().set(), Set().set()}}};
  for (const CodePlace& place : graph.in_order(entry)) {
    State state = states.at(place);
    const Instruction instruction = graph.at(place);
    const bool clears_vector = instruction.operation >= Operation::VectorLogic &&
                               instruction.operation <= Operation::VectorCompare &&
                               instruction.reads.size() == 2 &&
                               instruction.reads[0] == instruction.reads[1];
    for (const Register read : instruction.reads) {
      if (read == Register::x(0)) state.unused_x0_bytes = 0;
      if (!state.ever_unwritten[read.id] || clears_vector || ignores_its_inputs(instruction))
        continue;
      perhaps.set(read.id);
      const bool needed = needs_value(instruction, read);
      if (needed && state.always_unwritten[read.id]) surely.set(read.id);
      const unsigned bits = vector_source_bits(instruction);
      const bool is_number = (needed || !instruction.has_lanes) && bits >= 16 && bits <= 64;
      if (is_number && read.file() == RegisterFile::Vector && read.number() < kArgumentRegisters) {
        widths.at(read.number()).insert(bits);
      }
    }
    for (const Register written : instruction.writes) {
      state.always_unwritten.reset(written.id);
      state.ever_unwritten.reset(written.id);
      const bool is_result = !instruction.memory || instruction.memory->loaded.contains(written);
      if (written == Register::x(0) && is_result)
        state.unused_x0_bytes = instruction.register_bits == 32 ? 4 : 8;
    }
    state.in_callee |= instruction.is_call();
    if (instruction.branch == BranchKind::Return) {
      if (!state.in_callee)
        result_bytes = std::min(result_bytes.value_or(8), state.unused_x0_bytes);
    } else if (instruction.kind == Kind::Unknown || instruction.is_indirect_branch() ||
               instruction.is_call()) {
      unseen |= state.ever_unwritten;
    }
    for (const CodePlace& next : graph.successors(place)) {
      State& joined = states.try_emplace(next, state).first->second;
      joined.always_unwritten &= state.always_unwritten;
      joined.ever_unwritten |= state.ever_unwritten;
      joined.unused_x0_bytes = std::min(joined.unused_x0_bytes, state.unused_x0_bytes);
    }
  }
}

}  // namespace m1pmu
