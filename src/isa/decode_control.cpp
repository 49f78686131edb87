// Branches, hints, barriers and system instructions.

#include <array>

#include "isa/encoding.h"

namespace m1pmu::encoding {
namespace {

using enum Operation;

constexpr std::int32_t kWordBytes = kInstructionBytes;

// clang-format off
constexpr auto kSystemForms = std::to_array<Form>({
    {"11010100",                                  Exception,          0},
    {"1101011 010.",                              Exception,          0},  // eret, drps
    {"1101010100 0 00 011 0010 0010 100 11111",   SpeculationBarrier, 0},  // csdb
    {"1101010100 0 00 011 0010 .... ... 11111",   Nop,                0},
    {"1101010100 0 00 011 0011 .... 010 11111",   ClearExclusive,     0},
    {"1101010100 0 00 011 0011 0.00 100 11111",   SpeculationBarrier, 0},  // ssbb, pssbb
    {"1101010100 0 00 011 0011 .... 100 11111",   SyncBarrier,        0},
    {"1101010100 0 00 011 0011 .... 101 11111",   MemoryBarrier,      0},
    {"1101010100 0 00 011 0011 .... 110 11111",   InstructionBarrier, 0},
    {"1101010100 0 00 011 0011 .... 111 11111",   SpeculationBarrier, 0},  // sb
    {"1101010100 0 00 000 0100 .... 000 11111",   FlagUpdate,         kReadsFlags | kSetsFlags},
    {"1101010100 0 00 000 0100 .... 001 11111",   FlagConvert,        kReadsFlags | kSetsFlags},
    {"1101010100 0 00 000 0100 .... 010 11111",   FlagConvert,        kReadsFlags | kSetsFlags},
    {"1101010100 0 00 ... 0100 .... ... 11111",   WriteSystem,        kImmediate},
    {"1101010100 1 11 011 0100 0010 000",         ReadFlags,          kXd | kReadsFlags},
    {"1101010100 1",                              ReadSystem,         kXd},
});

// These read the register in bits 4:0, where other instructions name their destination.
constexpr auto kSystemWriteForms = std::to_array<Form>({
    {"1101010100 0 11 011 0100 0010 000",         WriteFlags,         kSetsFlags},
    {"1101010100 0 1.",                           WriteSystem,        0},
    {"1101010100 0 01 011 0111 0100 001",         ZeroBlock,          0},
    {"1101010100 0 01",                           CacheMaintenance,   0},
});
// clang-format on

void decode_direct_branch(Word word, Instruction& instruction) {
  if (Pattern(".00101").matches(word)) {
    instruction.branch = word.bit(31) ? BranchKind::Call : BranchKind::Jump;
    instruction.branch_offset = word.signed_bits(25, 0) * kWordBytes;
  } else if (Pattern("01010100").matches(word)) {
    instruction.branch = BranchKind::OnFlags;
    instruction.branch_offset = word.signed_bits(23, 5) * kWordBytes;
    instruction.condition = static_cast<Condition>(word.bits(3, 0));
    instruction.reads.add(Register::flags());
  } else if (Pattern(".01101").matches(word)) {
    const bool tests_bit = word.bit(25);
    instruction.branch = tests_bit ? BranchKind::OnBit : BranchKind::OnZero;
    instruction.branch_offset = word.signed_bits(tests_bit ? 18 : 23, 5) * kWordBytes;
    instruction.condition = word.bit(24) ? Condition::Ne : Condition::Eq;
    instruction.tested_bit = tests_bit ? word.bits(31, 31) << 5 | word.bits(23, 19) : 0;
    instruction.register_bits = word.bit(31) ? 64 : 32;
    add_unless_zero(instruction.reads, word.rd());
  }
}

void decode_indirect_branch(Word word, Instruction& instruction) {
  constexpr std::array kKinds = {BranchKind::IndirectJump, BranchKind::IndirectCall,
                                 BranchKind::Return, BranchKind::None};
  if (!Pattern("1101011 .0.. 11111 0000").matches(word)) {
    return;
  }
  instruction.branch = kKinds.at(word.bits(22, 21));
  instruction.authenticates = word.bit(11);
  instruction.register_bits = 64;
  if (instruction.branch == BranchKind::Return && instruction.authenticates) {
    instruction.reads.add(Register::x(kLinkRegister));
    instruction.reads.add(Register::sp());
    return;
  }
  add_unless_zero(instruction.reads, word.rn());
  if (word.bit(24)) {
    instruction.reads.add(Register::x(word.rd()));
  }
}

// paciasp, autia1716, xpaclri and their like are hints, and name no register.
bool decode_pointer_hint(Word word, Instruction& instruction) {
  const bool strips = Pattern("1101010100 0 00 011 0010 0000 111 11111").matches(word);
  const bool on_x17 = Pattern("1101010100 0 00 011 0010 0001 ..0 11111").matches(word);
  const bool on_link = Pattern("1101010100 0 00 011 0010 0011 ... 11111").matches(word);
  if (!strips && !on_x17 && !on_link) {
    return false;
  }
  const Operation keyed = word.bit(7) ? PointerAuthenticate : PointerSign;
  const Register pointer = Register::x(on_x17 ? 17 : kLinkRegister);
  instruction.operation = strips ? PointerStrip : keyed;
  instruction.register_bits = 64;
  instruction.element_bits = 64;
  if (on_x17 || (on_link && word.bit(5))) {
    instruction.reads.add(on_x17 ? Register::x(16) : Register::sp());
  }
  instruction.reads.add(pointer);
  instruction.writes.add(pointer);
  instruction.accumulator = pointer;
  return true;
}

void decode_system(Word word, Instruction& instruction) {
  constexpr std::uint8_t kZeroedBytes = 64;
  if (decode_pointer_hint(word, instruction) ||
      apply_first_match(kSystemForms, word, instruction) != nullptr ||
      apply_first_match(kSystemWriteForms, word, instruction) == nullptr) {
    return;
  }
  add_unless_zero(instruction.reads, word.rd());
  if (instruction.operation == ZeroBlock && word.rd() != kZeroOrSp) {
    MemoryAccess block;
    block.base = Register::x(word.rd());
    block.bytes = kZeroedBytes;
    block.registers = 0;
    instruction.memory = block;
  }
}

}  // namespace

void decode_control(Word word, Instruction& instruction) {
  decode_direct_branch(word, instruction);
  decode_indirect_branch(word, instruction);
  if (instruction.branch == BranchKind::None) {
    decode_system(word, instruction);
    return;
  }
  instruction.operation = Branch;
  if (instruction.is_call()) {
    instruction.writes.add(Register::x(kLinkRegister));
  }
}

}  // namespace m1pmu::encoding
