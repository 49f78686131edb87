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

  // As they run.
  const Words& code() const { return code_; }

  // A test for each role of fusion. A repetition has `length` instructions, of which most are
  // independent fillers for the pipes of `unit`.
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
  unsigned integers_ = 0;    // the fillers read these, which hold zero
  unsigned vectors_ = 0;
  std::vector<unsigned> integer_results_;  // and write these
  std::vector<unsigned> vector_results_;
  unsigned next_value_ = 2;

  std::vector<std::string> setup_;
  // Each gives an input that the instructions change its value again, and is one uop of its unit.
  std::vector<std::pair<ExecutionUnit, std::string>> renewals_;
};

}  // namespace m1pmu
