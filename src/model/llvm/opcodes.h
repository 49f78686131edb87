// A64 as LLVM's machine-code layer sees it. import/llvm/ learns this from llvm-mc.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace m1pmu {

// A field of five bits that can name a register, by its lowest bit.
enum class RegisterField : std::uint8_t { D = 0, N = 5, A = 10, M = 16 };

constexpr unsigned register_number(std::uint32_t word, RegisterField field) {
  return word >> static_cast<unsigned>(field) & 31;
}

struct LlvmInstruction {
  std::uint32_t word = 0;
  // Each constant, and LLVM's own number for each register.
  std::vector<std::int64_t> operands;
};

struct LlvmOpcode {
  // Where each operand is in the word; nothing for a constant. Results come first.
  std::vector<std::optional<RegisterField>> fields;
  // The first sample has ordinary operands. The others have operands that may change the cost, such
  // as the zero register or the same register twice.
  std::vector<LlvmInstruction> samples;
};

struct LlvmOpcodes {
  std::string version;  // of the LLVM that gave the names, such as "19.1.7"
  std::map<std::string, LlvmOpcode> by_name;
};

}  // namespace m1pmu
