#include "isa/instruction.h"

#include <algorithm>
#include <bit>

#include "isa/encoding.h"

namespace m1pmu {
namespace {

void decode_by_group(encoding::Word word, Instruction& instruction) {
  using encoding::Pattern;
  if (Pattern("... 100").matches(word) || Pattern("... .101").matches(word)) {
    encoding::decode_integer(word, instruction);
  } else if (Pattern("... 101").matches(word)) {
    encoding::decode_control(word, instruction);
  } else if (Pattern("... .1.0").matches(word)) {
    encoding::decode_memory(word, instruction);
  } else if (Pattern(".0. 1111").matches(word)) {
    encoding::decode_scalar_float(word, instruction);
  } else if (Pattern("... .111").matches(word)) {
    encoding::decode_vector(word, instruction);
  } else if (Pattern("0000000000000000").matches(word)) {
    instruction.operation = Operation::Exception;  // udf
  }
}

bool condition_holds(Condition condition, std::uint64_t nzcv) {
  const encoding::Word flags(static_cast<std::uint32_t>(nzcv));
  const bool negative = flags.bit(31);
  const bool zero = flags.bit(30);
  const bool carry = flags.bit(29);
  const bool overflow = flags.bit(28);
  if (condition >= Condition::Al) {
    return true;
  }
  // Each odd condition is the opposite of the one before it.
  const std::array even_conditions = {zero,
                                      carry,
                                      negative,
                                      overflow,
                                      carry && !zero,
                                      negative == overflow,
                                      negative == overflow && !zero};
  const auto code = static_cast<unsigned>(condition);
  return even_conditions.at(code / 2) == (code % 2 == 0);
}

// The value of the register that a field names, at the instruction's width.
std::uint64_t operand_value(const Instruction& instruction, unsigned number,
                            const RegisterReader& read) {
  if (number == encoding::kZeroOrSp) {
    return 0;
  }
  const std::uint64_t value = read(Register::x(number));
  return instruction.register_bits == 64 ? value : static_cast<std::uint32_t>(value);
}

int magnitude_bits(const Instruction& instruction, unsigned number, const RegisterReader& read) {
  const unsigned unused_bits = 64 - instruction.register_bits;
  std::uint64_t value = operand_value(instruction, number, read) << unused_bits;
  if (instruction.is_signed && static_cast<std::int64_t>(value) < 0) {
    value = -value;
  }
  return static_cast<int>(std::bit_width(value >> unused_bits));
}

}  // namespace

Instruction decode(std::uint32_t word) {
  Instruction instruction;
  decode_by_group(encoding::Word(word), instruction);
  if (instruction.operation == Operation::Unknown) {
    instruction = {};
  }
  instruction.word = word;
  instruction.kind = kind_of(instruction.operation);
  return instruction;
}

std::uint32_t integer_registers_used(std::uint32_t word) {
  const Instruction instruction = decode(word);
  std::uint32_t used = 0;
  if (instruction.kind == Kind::Unknown) {
    const encoding::Word fields(word);
    used = 1U << fields.rd() | 1U << fields.rn() | 1U << fields.ra() | 1U << fields.rm();
  }
  for (const RegisterList& list : {instruction.reads, instruction.writes}) {
    for (const Register each : list) {
      used |= each.file() == RegisterFile::Integer ? 1U << each.number() : 0;
    }
  }
  return used & ~(1U << Register::kStackPointer);
}

std::optional<std::int64_t> direct_branch_offset(std::uint32_t word) {
  const Instruction instruction = decode(word);
  if (!instruction.is_direct_branch()) {
    return std::nullopt;
  }
  return instruction.branch_offset;
}

std::uint64_t effective_address(const MemoryAccess& access, std::uint64_t pc,
                                const RegisterReader& read) {
  if (access.addressing == Addressing::Literal) {
    return pc + access.offset;
  }
  const std::uint64_t base = read(access.base);
  if (access.addressing == Addressing::PostIndex) {
    return base;
  }
  if (!access.index) {
    return base + access.offset;
  }
  std::uint64_t index = read(*access.index);
  if (access.index_extend == IndexExtend::Unsigned32) {
    index = static_cast<std::uint32_t>(index);
  } else if (access.index_extend == IndexExtend::Signed32) {
    index = static_cast<std::uint64_t>(static_cast<std::int32_t>(index));
  }
  return base + (index << access.index_shift);
}

bool branch_is_taken(const Instruction& instruction, const RegisterReader& read) {
  if (!instruction.is_conditional_branch()) {
    return instruction.branch != BranchKind::None;
  }
  const Condition condition = instruction.condition.value_or(Condition::Al);
  if (instruction.branch == BranchKind::OnFlags) {
    return condition_holds(condition, read(Register::flags()));
  }
  std::uint64_t tested = operand_value(instruction, encoding::Word(instruction.word).rd(), read);
  if (instruction.branch == BranchKind::OnBit) {
    tested &= std::uint64_t{1} << instruction.tested_bit;
  }
  return (tested == 0) == (condition == Condition::Eq);
}

unsigned quotient_bits(const Instruction& instruction, const RegisterReader& read) {
  if (instruction.operation != Operation::Divide) {
    return 0;
  }
  const encoding::Word word(instruction.word);
  const int dividend = magnitude_bits(instruction, word.rn(), read);
  const int divisor = magnitude_bits(instruction, word.rm(), read);
  return divisor == 0 ? 0 : std::max(dividend - divisor + 1, 0);
}

}  // namespace m1pmu
