#include "snippet/generate/form.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/syntax.h"

namespace m1pmu {
namespace {

// Maps each register of the text to an operand. Operands are told apart by their position and not
// by their register, so `add x0, x0, x1` has three. But sources that share a register stay one
// operand, since `extr x0, x1, x1, #3` is a rotation and `orr v0.16b, v1.16b, v1.16b` is a move.
std::vector<std::size_t> tell_operands_apart(const InstructionText& statement,
                                             std::size_t first_shared) {
  const std::vector<NamedRegister>& registers = statement.registers();
  const bool all_plain = std::all_of(registers.begin(), registers.end(),
                                     [](const auto& named) { return named.place == Place::Plain; });
  std::vector<std::size_t> operand_of;
  operand_of.reserve(registers.size());
  std::size_t operands = 0;
  for (std::size_t i = 0; i < registers.size(); ++i) {
    std::size_t same = all_plain ? std::min(first_shared, i) : i;
    while (registers[same].file() != registers[i].file() ||
           registers[same].number != registers[i].number) {
      ++same;
    }
    operand_of.push_back(same == i ? operands++ : operand_of[same]);
  }
  return operand_of;
}

struct Numbering {
  std::vector<std::size_t> operand_of;
  std::vector<unsigned> numbers;
  bool fixed = false;
};

// The ways to number the registers, to be tried until one assembles. The first gives the
// destination a register of its own. The second lets it repeat, since some encodings name the
// destination twice. The last keeps the typed numbers, for encodings that take only certain
// registers.
std::vector<Numbering> numberings_of(const InstructionText& statement) {
  std::vector<Numbering> numberings;
  for (const std::size_t first_shared : {1, 0}) {
    const std::vector<std::size_t> operand_of = tell_operands_apart(statement, first_shared);
    numberings.push_back({operand_of, {operand_of.begin(), operand_of.end()}});
  }
  Numbering typed{numberings.back().operand_of, {}, true};
  for (const NamedRegister& named : statement.registers()) typed.numbers.push_back(named.number);
  numberings.push_back(std::move(typed));
  return numberings;
}

void add_named_operands(Form& form, const Numbering& numbering) {
  const std::vector<NamedRegister>& registers = form.statement.registers();
  for (std::size_t i = 0; i < registers.size(); ++i) {
    if (form.operand_of[i] < form.operands.size()) continue;
    const NamedRegister& named = registers[i];
    const unsigned number = numbering.numbers[i];
    const Register which =
        named.file() == RegisterFile::Integer ? Register::x(number) : Register::v(number);
    form.operands.push_back({.name = named.name,
                             .named = which,
                             .place = named.place,
                             .element = named.element,
                             .read = form.instruction.reads.contains(which),
                             .written = form.instruction.writes.contains(which),
                             .fixed = numbering.fixed,
                             .follows = named.follows});
  }
}

std::string implicit_name(Register which) {
  if (which == Register::flags()) return "flags";
  if (which == Register::sp()) return "sp";
  return name_of(which);
}

void add_implicit_operands(Form& form) {
  for (std::uint8_t id = 0; id < Register::kCount; ++id) {
    const Register which{id};
    const bool read = form.instruction.reads.contains(which);
    const bool written = form.instruction.writes.contains(which);
    const bool named = std::any_of(form.operands.begin(), form.operands.end(),
                                   [&](const Operand& operand) { return operand.named == which; });
    if (named || !(read || written)) continue;
    form.operands.push_back({.name = implicit_name(which),
                             .named = which,
                             .read = read,
                             .written = written,
                             .fixed = true});
  }
}

// Marks the operands that form an address. The text does not always show them: `dc zva, x0` has no
// brackets, and `.inst` has no operands.
void mark_addresses(Form& form) {
  const std::optional<MemoryAccess>& access = form.instruction.memory;
  for (Operand& operand : form.operands) {
    if (form.instruction.operation == Operation::CacheMaintenance) operand.place = Place::Base;
    if (!access || access->addressing == Addressing::Literal) continue;
    if (operand.named == access->base) operand.place = Place::Base;
    if (operand.named == access->index) {
      operand.place = access->addressing == Addressing::PostIndex ? Place::Step : Place::Index;
    }
  }
  if (form.instruction.operation == Operation::CompareAndSwap && access &&
      access->layout == Layout::Pair && !form.operands.front().fixed) {
    for (std::size_t i = 1; i < form.operands.size(); ++i) {
      Operand& operand = form.operands[i];
      operand.follows = !operand.is_address() && operand.named.number() % 2 == 1;
    }
  }
}

// For an instruction that the decoder does not know, assumes A64's conventions: the result comes
// first, a load writes every register that is not part of its address, and a store has no result.
void guess_roles(Form& form) {
  const bool has_address = std::any_of(form.operands.begin(), form.operands.end(),
                                       [](const Operand& operand) { return operand.is_address(); });
  for (Operand& operand : form.operands) {
    const bool first = &operand == &form.operands.front();
    if (operand.is_address()) {
      operand.read = true;
      operand.written = operand.place == Place::Base && form.statement.writes_back();
    } else {
      operand.written = has_address ? !form.mnemonic.starts_with("st") : first;
      operand.read = !operand.written ||
                     (first && std::count(form.operand_of.begin(), form.operand_of.end(), 0) > 1);
    }
  }
}

}  // namespace

std::string Form::line(const Binding& binding) const {
  std::vector<unsigned> numbers;
  numbers.reserve(operand_of.size());
  for (const std::size_t operand : operand_of) numbers.push_back(binding[operand]);
  return statement.text(numbers);
}

std::vector<std::string> lines_to_read_form(const std::string& text) {
  const InstructionText statement(text);
  return {statement.text(), statement.text(numberings_of(statement).front().numbers)};
}

Form read_form(const std::string& text, WordCache& words) {
  const InstructionText statement(text);
  words.learn(lines_to_read_form(text));
  // Assemble the text as typed first, because renumbering could hide a mistake in it.
  words.words_of({statement.text()});
  Form form{text, statement.mnemonic(), statement};
  for (const Numbering& numbering : numberings_of(statement)) {
    const std::optional<std::uint32_t> word = words.word_of(statement.text(numbering.numbers));
    if (!word) continue;
    form.instruction = decode(*word);
    form.operand_of = numbering.operand_of;
    add_named_operands(form, numbering);
    break;
  }
  if (form.guessed()) guess_roles(form);
  add_implicit_operands(form);
  mark_addresses(form);
  return form;
}

}  // namespace m1pmu
