// Asks llvm-mc what LLVM calls each instruction.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/llvm/opcodes.h"

namespace m1pmu {

struct LlvmMc {
  std::filesystem::path program;
  std::string version;  // "19.1.7"
};

// The one that M1PMU_LLVM_MC names, or else the newest of llvm-mc and llvm-mc-N. Throws Command.
LlvmMc find_llvm_mc();

struct LlvmDisassembly {
  std::string opcode;
  LlvmInstruction instruction;  // as LLVM would encode it, which may change bits that it ignores
  std::vector<bool> is_register;
};

// Leaves out the words that LLVM does not know.
std::vector<LlvmDisassembly> llvm_disassemble(const LlvmMc& tool,
                                              const std::vector<std::uint32_t>& words);

// Every LLVM opcode that isa/ can decode too, except those of `sb` and `udf`.
LlvmOpcodes read_llvm_opcodes(const LlvmMc& tool);

}  // namespace m1pmu
