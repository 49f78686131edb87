#pragma once

// Fields and bit patterns of A64, and what the decoders of its encoding groups share.

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/instruction.h"

namespace m1pmu::encoding {

// In most operands register 31 is the zero register, and in some it is sp.
inline constexpr unsigned kZeroOrSp = 31;
inline constexpr unsigned kLinkRegister = 30;

class Word {
 public:
  constexpr explicit Word(std::uint32_t value) : value_(value) {}

  [[nodiscard]] constexpr std::uint32_t value() const { return value_; }
  [[nodiscard]] constexpr bool bit(unsigned index) const { return bits(index, index) != 0; }
  [[nodiscard]] constexpr unsigned bits(unsigned high, unsigned low) const {
    return (value_ << (31 - high)) >> (31 - high + low);
  }
  [[nodiscard]] constexpr std::int32_t signed_bits(unsigned high, unsigned low) const {
    return static_cast<std::int32_t>(value_ << (31 - high)) >> (31 - high + low);
  }

  [[nodiscard]] constexpr unsigned rd() const { return bits(4, 0); }  // or Rt
  [[nodiscard]] constexpr unsigned rn() const { return bits(9, 5); }
  [[nodiscard]] constexpr unsigned ra() const { return bits(14, 10); }  // or Rt2
  [[nodiscard]] constexpr unsigned rm() const { return bits(20, 16); }  // or Rs

 private:
  std::uint32_t value_;
};

// Bits from bit 31 down, as the Arm manual draws them: 0, 1, or a dot for either. Spaces are for
// the reader, and bits left off the end match anything.
class Pattern {
 public:
  consteval Pattern(const char* text) {
    std::uint32_t position = 1U << 31;
    for (const char symbol : std::string_view(text)) {
      if (symbol != ' ') {
        mask_ |= symbol == '.' ? 0 : position;
        value_ |= symbol == '1' ? position : 0;
        position >>= 1;
      }
    }
  }

  [[nodiscard]] constexpr bool matches(Word word) const { return (word.value() & mask_) == value_; }

 private:
  std::uint32_t mask_ = 0;
  std::uint32_t value_ = 0;
};

// The operands of a data-processing instruction, by the field that names them. d is written, and
// n, m and a are read.
enum Operand : std::uint32_t {
  kXd = 1U << 0,
  kXdOrSp = 1U << 1,
  kXn = 1U << 2,
  kXnOrSp = 1U << 3,
  kXm = 1U << 4,
  kXmOrSp = 1U << 5,
  kXa = 1U << 6,
  kVd = 1U << 7,
  kVn = 1U << 8,
  kVm = 1U << 9,
  kVa = 1U << 10,
  kMerges = 1U << 11,  // d is read too
  kReadsFlags = 1U << 12,
  kSetsFlags = 1U << 13,
  kImmediate = 1U << 14,
  kCondition = 1U << 15,   // bits 15:12 are a condition, and it reads the flags
  kShifted = 1U << 16,     // m is shifted by bits 15:10
  kExtended = 1U << 17,    // m is extended as bits 15:10 say
  kNarrows = 1U << 18,     // its "2" form keeps the low half of d
  kFloatLanes = 1U << 19,  // the size field means a floating-point format
};

struct Form {
  Pattern pattern;
  Operation operation;
  std::uint32_t operands;
};

// Fills in the operation and operands of the first of `forms` that matches, and returns it.
const Form* apply_first_match(std::span<const Form> forms, Word word, Instruction& instruction);

inline void add_unless_zero(RegisterList& list, unsigned number) {
  if (number != kZeroOrSp) {
    list.add(Register::x(number));
  }
}

// Each leaves the operation Unknown if it does not know the word.
void decode_integer(Word word, Instruction& instruction);
void decode_control(Word word, Instruction& instruction);
void decode_memory(Word word, Instruction& instruction);
void decode_scalar_float(Word word, Instruction& instruction);
void decode_vector(Word word, Instruction& instruction);

}  // namespace m1pmu::encoding
