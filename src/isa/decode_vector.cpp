// Advanced SIMD. A scalar form is its vector form with bits 30 and 28 set, so one row matches both.

#include <algorithm>
#include <array>
#include <bit>

#include "isa/encoding.h"

namespace m1pmu::encoding {
namespace {

using enum Operation;

constexpr std::uint32_t kUnary = kVd | kVn;
constexpr std::uint32_t kBinary = kVd | kVn | kVm;
constexpr std::uint32_t kTernary = kBinary | kMerges;

// clang-format off
constexpr auto kCryptoForms = std::to_array<Form>({
    {"01001110 00 10100 0010. 10",      Aes,               kUnary | kMerges},
    {"01001110 00 10100 0011. 10",      AesMix,            kUnary},
    {"01011110 000 ..... 0 011 00",     ShaSchedule,       kTernary},
    {"01011110 000 ..... 0 0.. 00",     Sha1Hash,          kTernary},
    {"01011110 000 ..... 0 10. 00",     Sha256Hash,        kTernary},
    {"01011110 000 ..... 0 110 00",     ShaScheduleFinish, kTernary},
    {"01011110 00 10100 00000 10",      ShaSchedule,       kUnary},
    {"01011110 00 10100 000.. 10",      ShaSchedule,       kUnary | kMerges},
    {"11001110 011 ..... 1000 0.",      Sha512Hash,        kTernary},
    {"11001110 011 ..... 1000 10",      ShaSchedule,       kTernary},
    {"11001110 110 00000 1000 00",      ShaSchedule,       kUnary | kMerges},
    {"11001110 011 ..... 1000 11",      VectorLogic,       kBinary},               // rax1
    {"11001110 00. ..... 0",            VectorLogic,       kBinary | kVa},         // eor3, bcax
    {"11001110 100",                    VectorLogic,       kBinary | kImmediate},  // xar
});

constexpr auto kCopyForms = std::to_array<Form>({
    {"011 01110 000 ..... 0 .... 1",    VectorPermute,     kUnary | kMerges},      // ins
    {"0.0 .1110 000 ..... 0 0000 1",    VectorPermute,     kUnary},                // dup
    {"0.0 01110 000 ..... 0 0001 1",    InsertToVector,    kVd | kXn},             // dup
    {"010 01110 000 ..... 0 0011 1",    InsertToVector,    kVd | kXn | kMerges},   // ins
    {"0.0 01110 000 ..... 0 01.1 1",    MoveToInteger,     kXd | kVn},
});

constexpr auto kTableForms = std::to_array<Form>({
    {"0.0 01110 000 ..... 0 .. 0 00",   VectorTable,       kBinary},
    {"0.0 01110 000 ..... 0 .. 1 00",   VectorTable,       kTernary},
});

constexpr auto kConstantForms = std::to_array<Form>({
    {"0.. 0111100000 ... 0..1 01",       VectorLogic,      kVd | kMerges | kImmediate},
    {"0.. 0111100000 ... 10.1 01",       VectorLogic,      kVd | kMerges | kImmediate},
    {"0.0 0111100000 000 .000 01 00000", VectorZero,       kVd | kImmediate},
    {"0.. 0111100000 000 1110 01 00000", VectorZero,       kVd | kImmediate},
    {"0.. 0111100000 ... .... .1",       VectorImmediate,  kVd | kImmediate},
});

constexpr auto kShiftForms = std::to_array<Form>({
    {"0.. .11110 ....... 00000 1",      VectorShift,         kUnary | kImmediate},
    {"0.. .11110 ....... 00100 1",      VectorShiftRound,    kUnary | kImmediate},
    {"0.. .11110 ....... 00.10 1",      VectorAccumulate,    kUnary | kImmediate | kMerges},
    {"0.1 .11110 ....... 010.0 1",      VectorShift,         kUnary | kImmediate | kMerges},
    {"0.. .11110 ....... 01..0 1",      VectorShift,         kUnary | kImmediate},
    {"0.. .11110 ....... 100.. 1",      VectorNarrowCompute, kUnary | kImmediate | kNarrows},
    {"0.. 011110 ....... 10100 1",      VectorShift,         kUnary | kImmediate},
    {"0.. .11110 ....... 111.. 1",      FloatConvert,        kUnary | kImmediate},
});

constexpr auto kByElementForms = std::to_array<Form>({
    {"0.0 01111 10 ...... 0.00 . 0",    FloatMultiplyAdd,  kTernary},  // fmlal, fmlsl
    {"0.1 01111 10 ...... 1.00 . 0",    FloatMultiplyAdd,  kTernary},  // fmlal2, fmlsl2
    {"0.0 .1111 .. ...... 0.01 . 0",    FloatMultiplyAdd,  kTernary | kFloatLanes},
    {"0.1 01111 .. ...... 0..1 . 0",    FloatMultiplyAdd,  kTernary},  // fcmla
    {"0.0 01111 .1 ...... 1111 . 0",    FloatMultiplyAdd,  kTernary},  // bfdot, bfmlal
    {"0.. .1111 .. ...... 1001 . 0",    FloatMultiply,     kBinary | kFloatLanes},
    {"0.. .1111 .. ...... 10.. . 0",    VectorMultiply,    kBinary},
    {"0.0 .1111 .. ...... 110. . 0",    VectorMultiply,    kBinary},
    {"0.. .1111 .. ...... .... . 0",    VectorMultiplyAdd, kTernary},
});

constexpr auto kRegisterForms = std::to_array<Form>({
    {"0.0 01110 .. 0 ..... 0 ... 10",   VectorPermute,      kBinary},               // zip, uzp, trn
    {"0.1 01110 00 0 ..... 0 .... 0",   VectorPermute,      kBinary | kImmediate},  // ext

    // Three registers of one type.
    {"0.1 01110 00 1 ..... 00011 1",    VectorLogic,        kBinary},
    {"0.1 01110 .. 1 ..... 00011 1",    VectorLogic,        kTernary},  // bsl, bit, bif
    {"0.0 01110 .. 1 ..... 00011 1",    VectorLogic,        kBinary},
    {"0.. .1110 .. 1 ..... 00.01 1",    VectorSaturate,     kBinary},
    {"0.. .1110 .. 1 ..... 0011. 1",    VectorCompare,      kBinary},
    {"0.. 01110 .. 1 ..... 00..0 1",    VectorAdd,          kBinary},   // halving
    {"0.. .1110 .. 1 ..... 0100. 1",    VectorShift,        kBinary},
    {"0.. .1110 .. 1 ..... 0101. 1",    VectorShiftRound,   kBinary},
    {"0.. 01110 .. 1 ..... 0110. 1",    VectorCompare,      kBinary},
    {"0.. 01110 .. 1 ..... 01110 1",    VectorAbsolute,     kBinary},
    {"0.. 01110 .. 1 ..... 01111 1",    VectorAccumulate,   kTernary},
    {"0.. .1110 .. 1 ..... 10000 1",    VectorAdd,          kBinary},
    {"0.. .1110 .. 1 ..... 10001 1",    VectorCompare,      kBinary},
    {"0.. 01110 .. 1 ..... 10010 1",    VectorMultiplyAdd,  kTernary},
    {"0.0 01110 .. 1 ..... 10011 1",    VectorMultiply,     kBinary},
    {"0.1 01110 .. 1 ..... 10011 1",    PolynomialMultiply, kBinary},
    {"0.. 01110 .. 1 ..... 1010. 1",    VectorCompare,      kBinary},
    {"0.. .1110 .. 1 ..... 10110 1",    VectorMultiply,     kBinary},
    {"0.0 01110 .. 1 ..... 10111 1",    VectorAdd,          kBinary},
    {"0.. 01110 .. 1 ..... 11001 1",    FloatMultiplyAdd,   kTernary | kFloatLanes},
    {"0.0 01110 .. 1 ..... 11101 1",    FloatMultiplyAdd,   kTernary | kFloatLanes},  // fmlal
    {"0.. .1110 .. 1 ..... 11010 1",    FloatAdd,           kBinary | kFloatLanes},
    {"0.. .1110 0. 1 ..... 11011 1",    FloatMultiply,      kBinary | kFloatLanes},
    {"0.0 .1110 .. 1 ..... 11111 1",    FloatMultiplyAdd,   kBinary | kFloatLanes},   // frecps
    {"0.1 01110 0. 1 ..... 11111 1",    FloatDivide,        kBinary | kFloatLanes},
    {"0.. .1110 .. 1 ..... 11... 1",    FloatCompareLanes,  kBinary | kFloatLanes},

    // Later additions: sqrdmlah and the dot products, fcadd, then fcmla and BF16.
    {"0.. .1110 .. 0 ..... 1 0... 1",   VectorMultiplyAdd,  kTernary},
    {"0.1 01110 .. 0 ..... 1 11.0 1",   FloatAdd,           kBinary},
    {"0.1 01110 .. 0 ..... 1 1... 1",   FloatMultiplyAdd,   kTernary},

    // Three registers of different types.
    {"0.. 01110 .. 1 ..... 00.. 00",    VectorAdd,           kBinary},
    {"0.. 01110 .. 1 ..... 01.0 00",    VectorNarrowCompute, kBinary | kNarrows},
    {"0.. 01110 .. 1 ..... 0101 00",    VectorAccumulate,    kTernary},
    {"0.. 01110 .. 1 ..... 0111 00",    VectorAbsolute,      kBinary},
    {"0.. .1110 .. 1 ..... 10.. 00",    VectorMultiplyAdd,   kTernary},
    {"0.. .1110 .. 1 ..... 110. 00",    VectorMultiply,      kBinary},
    {"0.0 01110 .. 1 ..... 1110 00",    PolynomialMultiply,  kBinary},

    // Two registers.
    {"0.. 01110 .. 10000 0000. 10",     VectorPermute,       kUnary},            // rev
    {"0.. 01110 .. 10000 00010 10",     VectorAdd,           kUnary},            // saddlp
    {"0.. .1110 .. 10000 00011 10",     VectorSaturate,      kUnary | kMerges},  // suqadd
    {"0.1 01110 00 10000 00101 10",     VectorLogic,         kUnary},            // not
    {"0.. 01110 .. 10000 0010. 10",     VectorBitCount,      kUnary},
    {"0.. 01110 .. 10000 00110 10",     VectorAccumulate,    kUnary | kMerges},
    {"0.. .1110 .. 10000 00111 10",     VectorSaturate,      kUnary},
    {"0.0 .1110 .. 10000 01011 10",     VectorAbsolute,      kUnary},
    {"0.1 .1110 .. 10000 01011 10",     VectorAdd,           kUnary},            // neg
    {"0.. .1110 .. 10000 010.. 10",     VectorCompare,       kUnary | kImmediate},
    {"0.. 01110 1. 10000 01111 10",     FloatMove,           kUnary | kFloatLanes},
    {"0.. .1110 1. 10000 011.. 10",     FloatCompareLanes,   kUnary | kFloatLanes | kImmediate},
    {"0.0 01110 .. 10000 10010 10",     VectorNarrow,        kUnary | kNarrows},
    {"0.1 .1110 .. 10000 10010 10",     VectorNarrowCompute, kUnary | kNarrows},
    {"0.1 01110 .. 10000 10011 10",     VectorShift,         kUnary | kImmediate},
    {"0.. .1110 .. 10000 10100 10",     VectorNarrowCompute, kUnary | kNarrows},
    {"0.. .1110 .. 10000 10110 10",     FloatConvert,        kUnary | kFloatLanes | kNarrows},
    {"0.0 01110 0. 10000 10111 10",     FloatConvert,        kUnary | kFloatLanes},
    {"0.. 01110 .. 10000 1100. 10",     FloatRound,          kUnary | kFloatLanes},
    {"0.. 01110 0. 10000 1111. 10",     FloatRound,          kUnary | kFloatLanes},
    {"0.1 01110 1. 10000 11111 10",     FloatSquareRoot,     kUnary | kFloatLanes},
    {"0.. .1110 1. 10000 111.. 10",     FloatEstimate,       kUnary | kFloatLanes},
    {"0.. .1110 .. 10000 11... 10",     FloatConvert,        kUnary | kFloatLanes},

    // Across lanes, and the scalar pairwise forms.
    {"010 11110 11 11000 11011 10",     VectorAdd,           kUnary},
    {"01. 11110 0. 11000 01101 10",     FloatAdd,            kUnary | kFloatLanes},
    {"01. 11110 .. 11000 011.. 10",     FloatCompareLanes,   kUnary | kFloatLanes},
    {"0.. 01110 .. 11000 011.. 10",     FloatReduce,         kUnary | kFloatLanes},
    {"0.. 01110 .. 11000 ..01. 10",     VectorReduce,        kUnary},
});

// An orr of one register with itself is mov.
constexpr auto kVectorMoveForms = std::to_array<Form>({{"0.0 01110 10 1 ..... 00011 1", VectorMove, kUnary}});
// clang-format on

constexpr Pattern kConstantGroup = "0.. 0111100000 ... .... .1";
constexpr Pattern kHalfBinaryGroup = "0.. .1110 .10 ..... 00 ... 1";
constexpr Pattern kHalfUnaryGroup = "0.. .1110 .1 11100 ..... 10";
constexpr Pattern kHalfAcrossGroup = "0.0 .1110 .0 11000 011.. 10";

// Half-precision groups repeat the opcodes of the single-precision ones.
Word as_single_precision(Word word) {
  if (kHalfBinaryGroup.matches(word)) {
    return Word(word.value() ^ (0b11U << 21 | 0b11U << 14));
  }
  return kHalfUnaryGroup.matches(word) ? Word(word.value() ^ (0b1011U << 19)) : word;
}

// Whether the lane index uses bit 20, as it does for 16-bit lanes. Only v0 to v15 can then be
// named.
bool index_takes_register_bit(Word word) {
  constexpr auto kWholeRegister = std::to_array<Pattern>(
      {"0.1 01111 .. ...... 0..1", "0.0 01111 0. ...... 1111"});  // fcmla; bfdot, sudot
  constexpr auto kHalfLanes =
      std::to_array<Pattern>({"0.. .1111 0", "0.0 01111 10 ...... 0.00", "0.1 01111 10 ...... 1.00",
                              "0.0 01111 11 ...... 1111"});
  const auto matches = [word](Pattern pattern) { return pattern.matches(word); };
  return std::none_of(kWholeRegister.begin(), kWholeRegister.end(), matches) &&
         std::any_of(kHalfLanes.begin(), kHalfLanes.end(), matches);
}

unsigned sized_element_bits(Word word, const Form& form) {
  if ((form.operands & kFloatLanes) != 0) {
    return word.bit(22) ? 64 : 32;
  }
  const bool bitwise = form.operation == VectorLogic || form.operation == VectorMove;
  return bitwise ? 8 : 8U << word.bits(23, 22);
}

unsigned constant_element_bits(Word word) {
  const unsigned mode = word.bits(15, 12);
  if (mode >= 0b1110 && word.bit(29)) {
    return 64;
  }
  if (mode == 0b1110) {
    return 8;
  }
  return mode >> 2 == 0b10 || word.bit(11) ? 16 : 32;
}

// Each of these returns the size of an element, which is meaningless if nothing matched.

unsigned decode_with_immediate(Word word, Instruction& instruction) {
  if (kConstantGroup.matches(word)) {
    apply_first_match(kConstantForms, word, instruction);
    return constant_element_bits(word);
  }
  apply_first_match(kShiftForms, word, instruction);
  return 8U * std::bit_floor(word.bits(22, 19));
}

unsigned decode_by_element(Word word, Instruction& instruction) {
  const bool halves = index_takes_register_bit(word);
  const Word named(halves ? word.value() & ~(1U << 20) : word.value());
  const Form* form = apply_first_match(kByElementForms, named, instruction);
  instruction.by_element = true;
  return halves || form == nullptr ? 16 : sized_element_bits(word, *form);
}

unsigned decode_registers(Word word, Instruction& instruction) {
  if (apply_first_match(kCopyForms, word, instruction) != nullptr) {
    instruction.by_element = instruction.operation != InsertToVector;
    return 8U << std::min(std::countr_zero(word.rm()), 3);
  }
  if (apply_first_match(kTableForms, word, instruction) != nullptr) {
    for (unsigned extra = 1; extra <= word.bits(14, 13); ++extra) {
      instruction.reads.add(Register::v(word.rn() + extra));
    }
    return 8;
  }
  if (word.rn() == word.rm() && apply_first_match(kVectorMoveForms, word, instruction) != nullptr) {
    return 8;
  }
  const Word single = as_single_precision(word);
  const Form* form = apply_first_match(kRegisterForms, single, instruction);
  const bool half = single.value() != word.value() || kHalfAcrossGroup.matches(word);
  return half || form == nullptr ? 16 : sized_element_bits(word, *form);
}

}  // namespace

void decode_vector(Word word, Instruction& instruction) {
  if (apply_first_match(kCryptoForms, word, instruction) != nullptr) {
    instruction.has_lanes = true;
    instruction.register_bits = 128;
    return;
  }
  if (!word.bit(24)) {
    instruction.element_bits = decode_registers(word, instruction);
  } else if (word.bit(10)) {
    instruction.element_bits = decode_with_immediate(word, instruction);
  } else {
    instruction.element_bits = decode_by_element(word, instruction);
  }
  instruction.has_lanes = !word.bit(28);
  const std::uint8_t vector_bits = word.bit(30) ? 128 : 64;
  instruction.register_bits = instruction.has_lanes ? vector_bits : instruction.element_bits;
}

}  // namespace m1pmu::encoding
