#include <array>

#include "isa/encoding.h"

namespace m1pmu::encoding {
namespace {

using enum Operation;

// clang-format off
constexpr auto kIntegerForms = std::to_array<Form>({
    // With an immediate.
    {"... 10000",                            Address,        kXd | kImmediate},
    {".00 100010 0 000000000000 11111",      Move,           kXdOrSp | kXnOrSp},
    {"..0 100010",                           Add,            kXdOrSp | kXnOrSp | kImmediate},
    {"..1 100010",                           Add,            kXd | kXnOrSp | kImmediate | kSetsFlags},
    {".01 100100 . ...... ...... 11111",     MoveImmediate,  kXdOrSp | kImmediate},
    {".11 100100",                           Logic,          kXd | kXn | kImmediate | kSetsFlags},
    {"... 100100",                           Logic,          kXdOrSp | kXn | kImmediate},
    {"..0 100101",                           MoveImmediate,  kXd | kImmediate},
    {".11 100101",                           MoveKeep,       kXd | kMerges | kImmediate},
    {"..0 100110",                           Bitfield,       kXd | kXn | kImmediate},
    {".01 100110",                           BitfieldInsert, kXd | kXn | kMerges | kImmediate},
    {".00 100111",                           Extract,        kXd | kXn | kXm | kImmediate},

    // With a shifted or extended register.
    {".01 01010 00 0 ..... 000000 11111",    Move,           kXd | kXm},
    {".11 01010",                            Logic,          kXd | kXn | kXm | kShifted | kSetsFlags},
    {"... 01010",                            Logic,          kXd | kXn | kXm | kShifted},
    {"..0 01011 .. 0",                       Add,            kXd | kXn | kXm | kShifted},
    {"..1 01011 .. 0",                       Add,            kXd | kXn | kXm | kShifted | kSetsFlags},
    {"..0 01011 00 1",                       Add,            kXdOrSp | kXnOrSp | kXm | kExtended},
    {"..1 01011 00 1",                       Add,            kXd | kXnOrSp | kXm | kExtended | kSetsFlags},

    // Readers of the flags.
    {"..0 11010000 ..... 000000",            AddCarry,       kXd | kXn | kXm | kReadsFlags},
    {"..1 11010000 ..... 000000",            AddCarry,       kXd | kXn | kXm | kReadsFlags | kSetsFlags},
    {"101 11010000 ...... 00001",            FlagUpdate,     kXn | kReadsFlags | kSetsFlags},
    {"001 11010000 000000 . 0010",           FlagUpdate,     kXn | kReadsFlags | kSetsFlags},
    {"..1 11010010 ..... .... 00",           ConditionalCompare, kXn | kXm | kCondition | kSetsFlags},
    {"..1 11010010 ..... .... 10",           ConditionalCompare, kXn | kImmediate | kCondition | kSetsFlags},
    {"..0 11010100 ..... .... 0",            Select,         kXd | kXn | kXm | kCondition},

    // Two sources.
    {".00 11010110 ..... 00001.",            Divide,         kXd | kXn | kXm},
    {".00 11010110 ..... 0010..",            Shift,          kXd | kXn | kXm},
    {"100 11010110 ..... 001100",            PointerSign,    kXd | kXn | kXmOrSp},
    {".00 11010110 ..... 010...",            Crc,            kXd | kXn | kXm},

    // One source.
    {".10 11010110 00000 0000..",            BitCount,       kXd | kXn},
    {".10 11010110 00000 00010.",            BitCount,       kXd | kXn},
    {"110 11010110 00001 0000..",            PointerSign,    kXd | kXnOrSp | kMerges},
    {"110 11010110 00001 0010..",            PointerSign,    kXd | kMerges},
    {"110 11010110 00001 0001..",            PointerAuthenticate, kXd | kXnOrSp | kMerges},
    {"110 11010110 00001 0011..",            PointerAuthenticate, kXd | kMerges},
    {"110 11010110 00001 01000.",            PointerStrip,   kXd | kMerges},

    // Three sources.
    {"100 11011 .10 ..... 0",                Multiply,       kXd | kXn | kXm},
    {".00 11011 .0. ..... . 11111",          Multiply,       kXd | kXn | kXm},
    {".00 11011 .0.",                        MultiplyAdd,    kXd | kXn | kXm | kXa},
});

// An extr of one register with itself is ror.
constexpr auto kRotateForms = std::to_array<Form>({{".00 100111", Bitfield, kXd | kXn | kImmediate}});
// clang-format on

}  // namespace

void decode_integer(Word word, Instruction& instruction) {
  const bool rotates =
      word.rn() == word.rm() && apply_first_match(kRotateForms, word, instruction) != nullptr;
  if (!rotates && apply_first_match(kIntegerForms, word, instruction) == nullptr) {
    return;
  }
  instruction.register_bits = word.bit(31) || instruction.operation == Address ? 64 : 32;
  instruction.element_bits = instruction.register_bits;
  instruction.is_signed = instruction.operation == Divide && word.bit(10);
}

}  // namespace m1pmu::encoding
