#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/registers.h"

namespace m1pmu {

// Where in an instruction's text a register is named.
enum class Place : std::uint8_t {
  Plain,
  List,   // {v0.4s, v1.4s}
  Base,   // [x6]
  Index,  // [x6, x1]
  Step,   // [x6], x1
};

struct NamedRegister {
  char letter = 'x';  // x, w, b, h, s, d, q, v or z
  unsigned number = 0;
  char element = 0;  // b, h, s, d or q: the size of a vector register's lanes, or of its scalar
  Place place = Place::Plain;
  bool follows = false;  // in a list, its number is one more than the previous register's
  std::string name;      // as typed

  RegisterFile file() const {
    return letter == 'x' || letter == 'w' ? RegisterFile::Integer : RegisterFile::Vector;
  }
};

// The text of one instruction, split at its registers so that they can be renumbered. The zero
// register is never renumbered, and sp only where it is the base of an address. A label is replaced
// by `.` or `.+4`, so that the text assembles anywhere.
class InstructionText {
 public:
  // Throws Syntax unless the text looks like one instruction, or like `.inst WORD`.
  explicit InstructionText(std::string_view text);

  const std::string& mnemonic() const { return mnemonic_; }
  const std::vector<NamedRegister>& registers() const { return registers_; }
  // Whether the address is written back, as a "!" or a post-index step shows.
  bool writes_back() const { return writes_back_; }

  // The text with its registers as typed.
  std::string text() const;
  // The text with a new number for each of registers().
  std::string text(std::span<const unsigned> numbers) const;

 private:
  void cut(std::string_view operands);
  void add(const NamedRegister& named);

  std::string mnemonic_;
  std::vector<NamedRegister> registers_;
  std::vector<std::string> pieces_;  // the text before each register, and after the last
  bool writes_back_ = false;
};

// The first word, in lower case.
std::string mnemonic_of_text(std::string_view text);

}  // namespace m1pmu
