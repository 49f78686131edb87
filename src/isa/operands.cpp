#include "isa/operands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "isa/encoding.h"

namespace m1pmu {
namespace {

using encoding::Word;
using Function = Arithmetic::Function;

IntegerOperand register_operand(unsigned number, bool may_be_sp = false) {
  if (number == encoding::kZeroOrSp && !may_be_sp) return {};
  return {Register::x(number)};
}

IntegerOperand constant_operand(std::uint64_t value) { return {std::nullopt, value}; }

// The constant of and, orr and eor: a rotated run of ones, repeated.
IntegerOperand logical_constant(Word word) {
  const unsigned width =
      std::max(2U, std::bit_floor(word.bits(22, 22) << 6 | (~word.bits(15, 10) & 63)));
  std::uint64_t mask = ~std::uint64_t{0} >> (63 - word.bits(15, 10) % width);
  for (unsigned filled = width; filled < 64; filled *= 2) mask |= mask << filled;
  return constant_operand(std::rotr(mask, static_cast<int>(word.bits(21, 16))));
}

IntegerOperand shifted_operand(unsigned number, ShiftKind shift, unsigned amount) {
  IntegerOperand operand = register_operand(number);
  operand.shift = shift;
  operand.amount = amount;
  return operand;
}

IntegerOperand shifted_register(Word word) {
  return shifted_operand(word.rm(), static_cast<ShiftKind>(word.bits(23, 22)), word.bits(15, 10));
}

IntegerOperand extended(IntegerOperand operand, unsigned bits, bool is_signed) {
  operand.kept_bits = bits;
  operand.sign_extends = is_signed;
  return operand;
}

IntegerOperand addend(Word word, bool has_immediate) {
  if (has_immediate) return constant_operand(word.bits(21, 10) << (word.bit(22) ? 12 : 0));
  if (!word.bit(21)) return shifted_register(word);
  return extended(shifted_operand(word.rm(), ShiftKind::Left, word.bits(12, 10)),
                  8U << word.bits(14, 13), word.bit(15));
}

// ubfm, sbfm and ror.
IntegerOperand bitfield(Word word, unsigned width) {
  const unsigned rotation = word.bits(21, 16) % width;
  const unsigned top = word.bits(15, 10) % width;
  if (word.bit(23)) return shifted_operand(word.rn(), ShiftKind::Rotate, top);
  if (top >= rotation) {
    IntegerOperand field = extended(register_operand(word.rn()), top - rotation + 1, !word.bit(30));
    field.skipped_bits = rotation;
    return field;
  }
  const IntegerOperand moved = shifted_operand(word.rn(), ShiftKind::Left, width - rotation);
  const bool plain_shift = top + 1 == rotation;
  return plain_shift ? moved : extended(moved, top + 1, !word.bit(30));
}

Arithmetic logical(Word word, bool has_immediate) {
  constexpr std::array kFunctions = {Function::And, Function::Or, Function::ExclusiveOr,
                                     Function::And};
  IntegerOperand second = has_immediate ? logical_constant(word) : shifted_register(word);
  second.inverts = !has_immediate && word.bit(21);
  return {kFunctions.at(word.bits(30, 29)), register_operand(word.rn()), second};
}

Arithmetic product(Word word) {
  const bool is_signed = !word.bit(23);
  const unsigned bits = word.bit(21) ? 32 : 64;
  Function function = word.bit(15) ? Function::MultiplySubtract : Function::MultiplyAdd;
  if (word.bit(22)) function = Function::MultiplyHigh;
  return {function,
          extended(register_operand(word.rn()), bits, is_signed),
          extended(register_operand(word.rm()), bits, is_signed),
          register_operand(word.ra()),
          {},
          is_signed};
}

}  // namespace

std::optional<Arithmetic> arithmetic_of(const Instruction& instruction) {
  const Word word(instruction.word);
  const IntegerOperand first =
      register_operand(word.rn(), instruction.reads.contains(Register::sp()));
  IntegerOperand second = register_operand(word.rm());
  const Function sum = word.bit(30) ? Function::Subtract : Function::Add;
  const unsigned lane = word.bits(22, 21) * 16;
  const std::uint64_t wide = std::uint64_t{word.bits(20, 5)} << lane;
  switch (instruction.operation) {
    case Operation::Move:
      return Arithmetic{Function::Copy, instruction.reads.empty()
                                            ? IntegerOperand{}
                                            : IntegerOperand{instruction.reads[0]}};
    case Operation::MoveImmediate:
      if (!word.bit(23)) return Arithmetic{Function::Copy, logical_constant(word)};
      return Arithmetic{Function::Copy, constant_operand(word.bit(30) ? wide : ~wide)};
    case Operation::MoveKeep:
      return Arithmetic{Function::Insert, register_operand(word.rd()), constant_operand(wide),
                        constant_operand(std::uint64_t{0xffff} << lane)};
    case Operation::Add:
      return Arithmetic{sum, first, addend(word, instruction.has_immediate)};
    case Operation::ConditionalCompare:
      return Arithmetic{sum, first, word.bit(11) ? constant_operand(word.rm()) : second,
                        constant_operand(std::uint64_t{word.bits(3, 0)} << 28)};
    case Operation::Logic:
      return logical(word, instruction.has_immediate);
    case Operation::Bitfield:
      return Arithmetic{Function::Copy, bitfield(word, instruction.register_bits)};
    case Operation::Shift:
      return Arithmetic{
          Function::Shift, first, second, {}, static_cast<ShiftKind>(word.bits(11, 10))};
    case Operation::Select:
      second.inverts = word.bit(30);
      second.increment = word.bits(10, 10);
      return Arithmetic{Function::Select, first, second};
    case Operation::Multiply:
    case Operation::MultiplyAdd:
      return product(word);
    case Operation::Divide:
      return Arithmetic{Function::Divide, first, second, {}, {}, instruction.is_signed};
    default:
      return std::nullopt;
  }
}

std::optional<Register> transferred_register(const Instruction& instruction, unsigned part) {
  const Word word(instruction.word);
  return register_operand(part == 0 ? word.rd() : word.ra()).source;
}

bool moves_whole_integer(const Instruction& instruction) {
  return encoding::Pattern("10011110 0110011. 000000").matches(Word(instruction.word));
}

bool ignores_its_inputs(const Instruction& instruction) {
  const RegisterList& reads = instruction.reads;
  if (reads.size() < 2 || reads[0] != reads[1] || instruction.memory) return false;
  // `sbc x0, x1, x1` copies the carry flag into every bit, whatever x1 holds.
  if (instruction.operation == Operation::AddCarry) return Word(instruction.word).bit(30);
  const std::optional<Arithmetic> arithmetic = arithmetic_of(instruction);
  if (!arithmetic || instruction.modifier != Modifier::None) return false;
  return arithmetic->function == Function::Subtract ||
         arithmetic->function == Function::ExclusiveOr || arithmetic->second.inverts;
}

unsigned vector_source_bits(const Instruction& instruction) {
  if (const auto& access = instruction.memory; access && instruction.element_bits == 0) {
    return 8U * access->bytes / access->registers;
  }
  const Word word(instruction.word);
  if (!encoding::Pattern(".0.1111").matches(word)) return instruction.element_bits;
  constexpr std::array kScalarBits = {32U, 64U, 128U, 16U};
  return kScalarBits.at(word.bits(23, 22));
}

std::string branch_text(const Instruction& branch, std::string_view target, bool reversed) {
  if (!branch.is_conditional_branch()) {
    return fmt::format("{} {}", branch.is_call() ? "bl" : "b", target);
  }
  constexpr std::array kNames = {"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc",
                                 "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"};
  const unsigned condition =
      static_cast<unsigned>(branch.condition.value_or(Condition::Al)) ^ (reversed ? 1 : 0);
  if (branch.branch == BranchKind::OnFlags) {
    return fmt::format("b.{} {}", kNames.at(condition), target);
  }
  const Word word(branch.word);
  const bool on_bit = branch.branch == BranchKind::OnBit;
  return fmt::format("{}b{}z {}{}, {}{}", on_bit ? 't' : 'c', condition == 0 ? "" : "n",
                     word.bit(31) ? 'x' : 'w',
                     word.rd() == encoding::kZeroOrSp ? "zr" : std::to_string(word.rd()),
                     on_bit ? fmt::format("#{}, ", branch.tested_bit) : "", target);
}

}  // namespace m1pmu
