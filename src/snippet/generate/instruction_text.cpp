#include "snippet/generate/instruction_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "isa/syntax.h"

namespace m1pmu {
namespace {

constexpr std::size_t kLongestInstructionBytes = 200;
constexpr unsigned kVectorRegisters = 32;

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.';
}

// Many lines share one run of the assembler, so a directive, a quote or an open comment in one
// could swallow the others.
void require_one_instruction(std::string_view text, const std::string& mnemonic) {
  const bool spelt_as_word = mnemonic == ".inst" || mnemonic == ".word" || mnemonic == ".long";
  const bool named =
      !mnemonic.empty() && std::isalpha(static_cast<unsigned char>(mnemonic[0])) != 0;
  const bool plain = text.find_first_of(";\n\"'\\") == std::string_view::npos &&
                     text.find("/*") == std::string_view::npos &&
                     std::all_of(mnemonic.begin(), mnemonic.end(), is_name_letter) &&
                     to_lower(trim(text)).starts_with(mnemonic);
  if ((named || spelt_as_word) && plain && text.size() <= kLongestInstructionBytes) return;
  throw Error(ErrorKind::Syntax,
              fmt::format("{} is not one instruction; give one such as 'madd x0, x1, x2, x3', or "
                          "time longer code with 'm1pmu measure --asm'",
                          quote(text)));
}

// `word` is a register's name with its arrangement, if it has one: "x1", "v0.4s".
std::optional<NamedRegister> named_register(std::string_view word, Place place) {
  const std::string name(word.substr(0, word.find('.')));
  if (name == "fp") return NamedRegister{'x', 29, 0, place, false, name};
  if (name == "lr") return NamedRegister{'x', 30, 0, place, false, name};
  if (name == "sp" && place == Place::Base) return NamedRegister{'x', 28, 0, place, false, name};
  if (name.size() < 2 || std::string_view("xwbhsdqvz").find(name[0]) == std::string_view::npos) {
    return std::nullopt;
  }
  const std::optional<std::uint64_t> number = parse_unsigned(name.substr(1));
  NamedRegister named{name[0], 0, name == word ? name[0] : word.back(), place, false, name};
  const unsigned count = kVectorRegisters - (named.file() == RegisterFile::Integer ? 1 : 0);
  if (!number || *number >= count) return std::nullopt;
  named.number = static_cast<unsigned>(*number);
  return named;
}

// The operands, with a label replaced by `.` or `.+4`. This comes before the search for registers,
// because a disassembler writes a target in hex, which can look like one: b8, d4.
std::string operands_without_label(std::string_view text) {
  Statement statement = parse_statement(text);
  std::vector<std::string>& operands = statement.operands;
  const bool loads =
      statement.mnemonic == "ldr" || statement.mnemonic == "ldrsw" || statement.mnemonic == "prfm";
  const bool loads_literal = loads && operands.size() == 2 && !operands[1].starts_with('[');
  if (!statement.is_direct_branch() && !statement.addresses_label() && !loads_literal) {
    return std::string(text.substr(statement.mnemonic.size()));
  }
  operands.back() = statement.mnemonic.starts_with("adr") ? "." : ".+4";
  return statement.text().substr(statement.mnemonic.size());
}

}  // namespace

std::string mnemonic_of_text(std::string_view text) { return parse_statement(text).mnemonic; }

InstructionText::InstructionText(std::string_view text) : mnemonic_(mnemonic_of_text(text)) {
  require_one_instruction(text, mnemonic_);
  pieces_.push_back(mnemonic_);
  cut(to_lower(operands_without_label(trim(text))));
  // Apple's assembler takes `sxtw x0, x1`, and GNU's only `sxtw x0, w1`.
  const bool extends = mnemonic_ == "sxtb" || mnemonic_ == "sxth" || mnemonic_ == "sxtw";
  if (extends && registers_.size() == 2 && registers_[1].letter == 'x') registers_[1].letter = 'w';
}

void InstructionText::add(const NamedRegister& named) {
  registers_.push_back(named);
  pieces_.emplace_back();
}

void InstructionText::cut(std::string_view operands) {
  Place place = Place::Plain;
  std::size_t list_start = 0;
  for (std::size_t at = 0; at < operands.size();) {
    const auto end = std::find_if_not(operands.begin() + at, operands.end(), is_name_letter);
    const std::string_view word(operands.begin() + at, end);
    if (word.empty()) {
      const char sign = operands[at];
      // The bracket of an address starts an operand, while that of a lane index directly follows
      // its register.
      const bool starts_operand =
          at == 0 || operands[at - 1] == ' ' || operands[at - 1] == ',' || operands[at - 1] == '\t';
      if (sign == '{') list_start = registers_.size();
      if (sign == '{') place = Place::List;
      if (sign == '}') place = Place::Plain;
      if (sign == '[' && starts_operand) place = Place::Base;
      if (sign == ',' && place == Place::Base) place = Place::Index;
      if ((sign == '!' || sign == ',') && place == Place::Step) writes_back_ = true;
      if (sign == ']' && (place == Place::Base || place == Place::Index)) place = Place::Step;
      pieces_.back() += sign;
      ++at;
      continue;
    }
    at += word.size();
    std::optional<NamedRegister> named = named_register(word, place);
    if (!named) {
      pieces_.back() += word;
      continue;
    }
    const std::string arrangement(word.substr(named->name.size()));
    named->follows = place == Place::List && registers_.size() > list_start;
    // Expand a range such as {v0.4s-v3.4s} into a list.
    if (named->follows && trim(pieces_.back()).ends_with('-')) {
      pieces_.back() = arrangement + ", ";
      NamedRegister between = *named;
      between.number = registers_.back().number;
      while ((between.number = (between.number + 1) % kVectorRegisters) != named->number) {
        between.name = fmt::format("{}{}", between.letter, between.number);
        add(between);
        pieces_.back() = arrangement + ", ";
      }
    }
    add(*named);
    pieces_.back() = arrangement;
  }
}

std::string InstructionText::text() const {
  std::vector<unsigned> numbers;
  numbers.reserve(registers_.size());
  for (const NamedRegister& named : registers_) numbers.push_back(named.number);
  return text(numbers);
}

std::string InstructionText::text(std::span<const unsigned> numbers) const {
  std::string text = pieces_.front();
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    text.append(1, registers_[i].letter).append(std::to_string(numbers[i])).append(pieces_[i + 1]);
  }
  return text;
}

}  // namespace m1pmu
