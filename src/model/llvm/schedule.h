// A core as LLVM's scheduler and llvm-mca need it. render/model/ writes it as TableGen.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/llvm/timing.h"

namespace m1pmu {

// A test of an instruction's operands that LLVM can make at compile time.
struct OperandCheck {
  enum class Is : std::uint8_t {
    SameRegister,  // the same register as the operand whose index is `value`
    Constant,      // the immediate `value`
    Register31,    // the zero register, or sp
  };
  Is is = Is::Constant;
  std::size_t operand = 0;
  std::int64_t value = 0;

  [[nodiscard]] bool holds(const LlvmOpcode& opcode, const LlvmInstruction& instruction) const;
  bool operator==(const OperandCheck&) const = default;
};

struct LlvmVariant {
  // It applies if all the checks of any one case hold.
  std::vector<std::vector<OperandCheck>> cases;
  LlvmTiming timing;

  bool operator==(const LlvmVariant&) const = default;
};

struct LlvmCosts {
  LlvmTiming usual;
  std::vector<LlvmVariant> variants;  // the first that applies decides

  [[nodiscard]] const LlvmTiming& of(const LlvmOpcode& opcode,
                                     const LlvmInstruction& instruction) const;
  bool operator==(const LlvmCosts&) const = default;
};

LlvmCosts llvm_costs(const CoreConfig& config, const LlvmOpcode& opcode);

// The opcodes that cost the same.
struct LlvmClass {
  LlvmCosts costs;
  std::vector<std::string> opcodes;
};

struct LlvmSchedule {
  std::string version;  // of LLVM
  CoreConfig config;
  std::vector<LlvmClass> classes;
  std::vector<std::string> features;  // of LLVM's, for what the core fuses and eliminates

  // Throws Command for an opcode that llvm-mc did not name.
  [[nodiscard]] const LlvmCosts& costs_of(std::string_view opcode) const;
};

LlvmSchedule llvm_schedule(const CoreConfig& config, const LlvmOpcodes& opcodes);

}  // namespace m1pmu
