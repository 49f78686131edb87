#pragma once

#include <string>
#include <vector>

#include "chip/unit.h"
#include "isa/instruction.h"
#include "snippet/generate/instruction_test.h"
#include "snippet/generate/instruction_text.h"

namespace m1pmu {

// Writes the tests that show whether two instructions issue as one uop, or whether one issues at
// all. The instructions keep the registers that they share, since fusion depends on those.
class FusionWriter {
 public:
  // Throws Syntax, Assembly or Refused.
  FusionWriter(const std::vector<std::string>& instructions, WordCache& words);

  // The machine code of the instructions, with the registers that the tests give them.
  const Words& code() const { return code_; }

  // One test for each arrangement of the instructions: together, apart, apart with one filler
  // fewer, and left out. A repetition has `length` instructions. Most are fillers, which are
  // independent instructions that keep the pipes of `unit` full.
  std::vector<InstructionTest> tests(ExecutionUnit unit, unsigned length) const;

 private:
  void read_instructions(const std::vector<std::string>& instructions, WordCache& words);
  void plan_inputs();
  void plan_input(Register input, bool is_pointer, bool changes);
  unsigned take(RegisterFile file);
  std::string filler(ExecutionUnit unit, unsigned index) const;

  std::vector<InstructionText> texts_;
  std::vector<std::string> lines_;
  Words code_;
  std::vector<Instruction> decoded_;

  std::uint64_t taken_ = 0;  // a bit for each Register::id
  // The integer and the vector register that the fillers read. Both hold zero.
  unsigned integers_ = 0;
  unsigned vectors_ = 0;
  // The registers that the fillers write.
  std::vector<unsigned> integer_results_;
  std::vector<unsigned> vector_results_;
  unsigned next_value_ = 2;

  std::vector<std::string> setup_;
  // For each input that the instructions overwrite, an instruction that restores its value, and the
  // unit in which that takes one uop.
  std::vector<std::pair<ExecutionUnit, std::string>> renewals_;
};

}  // namespace m1pmu
