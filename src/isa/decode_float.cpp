#include <array>

#include "isa/encoding.h"

namespace m1pmu::encoding {
namespace {

using enum Operation;

// clang-format off
constexpr auto kScalarFloatForms = std::to_array<Form>({
    // To and from fixed point.
    {".00 11110 .. 0 00 01.",                  ConvertToVector,   kVd | kXn | kImmediate},
    {".00 11110 .. 0 11 00.",                  ConvertToInteger,  kXd | kVn | kImmediate},

    // To and from integers. The first two are fjcvtzs and the fmov into a top half.
    {"000 11110 01 1 11 110 000000",           ConvertToInteger,  kXd | kVn | kSetsFlags},
    {"100 11110 10 1 01 111 000000",           InsertToVector,    kVd | kXn | kMerges},
    {".00 11110 .. 1 00 111 000000",           MoveToVector,      kVd | kXn},
    {".00 11110 .. 1 0. 110 000000",           MoveToInteger,     kXd | kVn},
    {".00 11110 .. 1 00 01. 000000",           ConvertToVector,   kVd | kXn},
    {".00 11110 .. 1 .. .0. 000000",           ConvertToInteger,  kXd | kVn},

    // One source.
    {"000 11110 .. 1 000011 10000",            FloatSquareRoot,   kVd | kVn},
    {"000 11110 .. 1 0000.. 10000",            FloatMove,         kVd | kVn},
    {"000 11110 .. 1 0001.. 10000",            FloatConvert,      kVd | kVn},
    {"000 11110 .. 1 001... 10000",            FloatRound,        kVd | kVn},
    {"000 11110 .. 1 0100.. 10000",            FloatRound,        kVd | kVn},

    {"000 11110 .. 1 ..... 00 1000 ..... .0",  FloatCompare,      kVn | kVm | kSetsFlags},
    {"000 11110 .. 1 ..... 00 1000 ..... .1",  FloatCompare,      kVn | kImmediate | kSetsFlags},
    {"000 11110 .. 1 ........ 100",            VectorImmediate,   kVd | kImmediate},
    {"000 11110 .. 1 ..... .... 01",           FloatConditionalCompare, kVn | kVm | kCondition | kSetsFlags},
    {"000 11110 .. 1 ..... .... 11",           FloatSelect,       kVd | kVn | kVm | kCondition},

    // Two sources, then three.
    {"000 11110 .. 1 ..... .000 10",           FloatMultiply,     kVd | kVn | kVm},
    {"000 11110 .. 1 ..... 0001 10",           FloatDivide,       kVd | kVn | kVm},
    {"000 11110 .. 1 ..... 001. 10",           FloatAdd,          kVd | kVn | kVm},
    {"000 11110 .. 1 ..... 01.. 10",           FloatCompareLanes, kVd | kVn | kVm},
    {"000 11111",                              FloatMultiplyAdd,  kVd | kVn | kVm | kVa},
});
// clang-format on

// Indexed by the type field. Type 2 is the top half of a vector.
constexpr std::array<std::uint8_t, 4> kScalarFloatBits = {32, 64, 64, 16};

}  // namespace

void decode_scalar_float(Word word, Instruction& instruction) {
  if (apply_first_match(kScalarFloatForms, word, instruction) != nullptr) {
    instruction.element_bits = kScalarFloatBits.at(word.bits(23, 22));
    instruction.register_bits = word.bit(31) ? 64 : instruction.element_bits;
  }
}

}  // namespace m1pmu::encoding
