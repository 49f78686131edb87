#include "model/llvm/timing.h"

#include <algorithm>
#include <array>
#include <set>

#include "model/cracking.h"

namespace m1pmu {
namespace {

// The cycle in which a late input arrives. It is far longer than any instruction takes.
constexpr int kLateInputCycle = 1 << 20;
// One operand of LLVM's stands for a whole list, such as {v4-v7}.
constexpr unsigned kLongestRegisterList = 4;

using OperandRegisters = std::vector<Register>;

OperandRegisters named_by(const RegisterList& registers, std::uint32_t word, RegisterField field) {
  const unsigned first = register_number(word, field);
  OperandRegisters named;
  for (const Register each : registers) {
    const bool listed = each.number() >= first && each.number() < first + kLongestRegisterList;
    if (listed && each != Register::flags()) named.push_back(each);
  }
  return named;
}

// The registers behind each of LLVM's operands, the implicit ones last.
struct OperandRoles {
  OperandRoles(const LlvmOpcode& opcode, const Instruction& instruction) {
    // An operand that is both read and written is listed twice, first among the results.
    const Instruction usual = decode(opcode.samples.front().word);
    std::set<RegisterField> written;
    for (const std::optional<RegisterField>& field : opcode.fields) {
      if (!field) {
        inputs.emplace_back();
      } else if (inputs.empty() && !named_by(usual.writes, usual.word, *field).empty() &&
                 written.insert(*field).second) {
        results.push_back(named_by(instruction.writes, instruction.word, *field));
      } else {
        inputs.push_back(named_by(instruction.reads, instruction.word, *field));
      }
    }
    if (instruction.writes.contains(Register::flags())) results.push_back({Register::flags()});
    if (instruction.reads.contains(Register::flags())) inputs.push_back({Register::flags()});
    // LLVM gives a result that is not listed, such as a call's x30, the longest latency.
    if (results.empty()) results.emplace_back();
  }

  std::vector<OperandRegisters> results;
  std::vector<OperandRegisters> inputs;
};

// When each result is ready if no uop waits for a pipe, and all inputs but `late` are there in
// cycle 0. A result with no register is ready when the last uop is done.
std::vector<int> result_cycles(const Cracked& cracked, const OperandRoles& roles,
                               const OperandRegisters& late = {}) {
  std::array<int, kSlotCount> ready{};
  for (const Register each : late) ready.at(each.id) = kLateInputCycle;
  int last_done = 0;
  for (const Uop& uop : cracked.uops) {
    int start = std::max(0, ready.at(uop.late_input) - uop.cost.accumulator_lead);
    for (const Slot input : uop.inputs) start = std::max(start, ready.at(input));
    const int done = start + uop.cost.latency;
    for (const Slot output : uop.outputs) ready.at(output) = done;
    last_done = std::max(last_done, done);
  }
  ready.at(cracked.copy_to) = ready.at(cracked.copy_from);

  std::vector<int> cycles;
  for (const OperandRegisters& result : roles.results) {
    int cycle = result.empty() ? last_done : 0;
    for (const Register each : result) cycle = std::max(cycle, ready.at(each.id));
    cycles.push_back(cycle);
  }
  return cycles;
}

// The most by which an input can be late and delay no result.
unsigned advance_of(const Cracked& cracked, const OperandRoles& roles,
                    const OperandRegisters& input) {
  const std::vector<int> usual = result_cycles(cracked, roles);
  const std::vector<int> delayed = result_cycles(cracked, roles, input);
  int delay = 0;
  for (std::size_t index = 0; index < usual.size(); ++index) {
    delay = std::max(delay, delayed[index] - usual[index]);
  }
  // An input that delays no result, such as a store's data, gets no advance. The compiler must
  // still schedule its producer first.
  return delay == 0 ? 0 : kLateInputCycle - delay;
}

bool is_plain_load(const Instruction& instruction) {
  return instruction.kind == Kind::Load && !instruction.authenticates;
}

bool loads_pointer(const Instruction& instruction, const OperandRegisters& result) {
  return is_plain_load(instruction) && !instruction.memory->vector && !result.empty() &&
         instruction.memory->loaded.contains(result.front());
}

bool takes_pointer(const Instruction& instruction, const OperandRegisters& input) {
  return is_plain_load(instruction) && instruction.memory->addressing == Addressing::Offset &&
         input == OperandRegisters{instruction.memory->base};
}

}  // namespace

LlvmTiming llvm_timing(const CoreConfig& config, const LlvmOpcode& opcode, std::uint32_t word) {
  const Instruction instruction = decode(word);
  Cracked cracked = crack(config.costs, instruction);
  const bool alone = cracked.serial_cycles != 0;
  const bool always_taken =
      instruction.kind == Kind::Branch && !instruction.is_conditional_branch();
  LlvmTiming timing{.ordering_cycles = std::max(cracked.ordering.interval, cracked.serial_cycles),
                    .uops = std::max<unsigned>(cracked.retired_uops, 1),
                    .maps_first = alone || cracked.retired_uops >= kLongInstructionUops,
                    .maps_last = alone || always_taken};
  for (Uop& uop : cracked.uops) {
    // LLVM knows no values, so a quotient is taken to fill half of its register.
    if (uop.role == UopRole::Divide) {
      uop.cost = config.divider.cost(uop.cost, instruction.register_bits / 2);
    }
    if (uop.cost.pipes != 0) timing.pipe_cycles[uop.cost.pipes] += uop.cost.busy;
  }

  const OperandRoles roles(opcode, instruction);
  const std::vector<int> cycles = result_cycles(cracked, roles);
  for (std::size_t index = 0; index < cycles.size(); ++index) {
    timing.writes.push_back({std::max<unsigned>(cycles[index], cracked.serial_cycles),
                             loads_pointer(instruction, roles.results[index])});
  }
  for (const OperandRegisters& input : roles.inputs) {
    timing.reads.push_back({advance_of(cracked, roles, input), takes_pointer(instruction, input)});
  }
  while (!timing.reads.empty() && timing.reads.back() == LlvmRead{}) timing.reads.pop_back();
  return timing;
}

}  // namespace m1pmu
