#pragma once

// The operands of decoded instructions, for code that traces values or rewrites instructions.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "isa/instruction.h"

namespace m1pmu {

enum class ShiftKind : std::uint8_t { Left, Right, RightSigned, Rotate };

// A register or a constant, and what is done to it before use. The steps apply in the order of
// these fields.
struct IntegerOperand {
  std::optional<Register> source;  // nothing for a constant, or for the zero register
  std::uint64_t constant = 0;
  unsigned skipped_bits = 0;  // low bits that are shifted out
  unsigned kept_bits = 64;
  bool sign_extends = false;
  ShiftKind shift = ShiftKind::Left;
  unsigned amount = 0;
  bool inverts = false;
  unsigned increment = 0;
};

// What an integer instruction computes, at the width of Instruction::register_bits.
struct Arithmetic {
  enum class Function : std::uint8_t {
    Copy,  // of `first`: moves, shifts by a constant and extensions
    Add,
    Subtract,
    And,
    Or,
    ExclusiveOr,
    Insert,  // movk: `second` replaces the bits of `first` that `third` has set
    Shift,   // `first` by `second`, as `shift` says
    Select,  // `first` if the condition holds, or else `second`
    MultiplyAdd,
    MultiplySubtract,  // `third` less the product
    MultiplyHigh,
    Divide,
  };
  Function function;
  IntegerOperand first;
  IntegerOperand second;
  IntegerOperand third;  // for a conditional compare, the flags if its condition fails
  ShiftKind shift = ShiftKind::Left;
  bool is_signed = false;  // for MultiplyHigh and Divide
};

// Returns nothing for an instruction that Arithmetic cannot describe, such as crc32 or a vector
// instruction.
std::optional<Arithmetic> arithmetic_of(const Instruction& instruction);

// The integer register that a load or store transfers, or the `part`th of its pair. Nothing for
// the zero register.
std::optional<Register> transferred_register(const Instruction& instruction, unsigned part);

// Whether it is an fmov between all of an x register and a d register.
bool moves_whole_integer(const Instruction& instruction);
// Whether the result does not depend on the registers that it reads, as in `eor x0, x1, x1`.
bool ignores_its_inputs(const Instruction& instruction);
// The width in bits of the numbers that it reads from vector registers, or 0 if it has none.
unsigned vector_source_bits(const Instruction& instruction);

// A direct branch as assembly, with another target, and if `reversed` the opposite condition.
std::string branch_text(const Instruction& branch, std::string_view target, bool reversed = false);

}  // namespace m1pmu
