#include "isa/encoding.h"

#include <algorithm>

namespace m1pmu::encoding {
namespace {

void add_operand(RegisterList& list, unsigned number, std::uint32_t operands, Operand as_integer,
                 Operand as_integer_or_sp, Operand as_vector) {
  if ((operands & as_integer) != 0) {
    add_unless_zero(list, number);
  } else if ((operands & as_integer_or_sp) != 0) {
    list.add(Register::x(number));
  } else if ((operands & as_vector) != 0) {
    list.add(Register::v(number));
  }
}

void add_operands(Word word, std::uint32_t operands, Instruction& instruction) {
  RegisterList& reads = instruction.reads;
  add_operand(instruction.writes, word.rd(), operands, kXd, kXdOrSp, kVd);
  add_operand(reads, word.rn(), operands, kXn, kXnOrSp, kVn);
  add_operand(reads, word.rm(), operands, kXm, kXmOrSp, kVm);

  const std::size_t plain_inputs = reads.size();
  add_operand(reads, word.ra(), operands, kXa, Operand{}, kVa);
  const bool keeps_low_half = (operands & kNarrows) != 0 && word.bit(30) && !word.bit(28);
  if (((operands & kMerges) != 0 || keeps_low_half) && !instruction.writes.empty()) {
    reads.add(instruction.writes[0]);
  }
  if (reads.size() > plain_inputs) {
    instruction.accumulator = reads[plain_inputs];
  }

  if ((operands & (kReadsFlags | kCondition)) != 0) {
    reads.add(Register::flags());
  }
  if ((operands & kSetsFlags) != 0) {
    instruction.writes.add(Register::flags());
  }
}

Modifier modifier_of(Word word, std::uint32_t operands) {
  if ((operands & kShifted) != 0 && word.bits(15, 10) != 0) {
    return Modifier::Shift;
  }
  if ((operands & kExtended) == 0) {
    return Modifier::None;
  }
  const unsigned source_bits = 8U << word.bits(14, 13);
  if (source_bits < (word.bit(31) ? 64U : 32U)) {
    return Modifier::Extend;
  }
  return word.bits(12, 10) != 0 ? Modifier::Shift : Modifier::None;
}

}  // namespace

const Form* apply_first_match(std::span<const Form> forms, Word word, Instruction& instruction) {
  const auto form = std::find_if(forms.begin(), forms.end(),
                                 [word](const Form& each) { return each.pattern.matches(word); });
  if (form == forms.end()) {
    return nullptr;
  }
  instruction.operation = form->operation;
  add_operands(word, form->operands, instruction);
  instruction.modifier = modifier_of(word, form->operands);
  instruction.has_immediate = (form->operands & kImmediate) != 0;
  if ((form->operands & kCondition) != 0) {
    instruction.condition = static_cast<Condition>(word.bits(15, 12));
  }
  return &*form;
}

}  // namespace m1pmu::encoding
