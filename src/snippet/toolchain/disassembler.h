#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "snippet/source/memory.h"

namespace m1pmu {

struct PlacedWord {
  Address address = 0;
  std::uint32_t word = 0;
};

// Gives the text to show for `target`, an address that the instruction at `from` refers to.
using NameOfTarget = std::function<std::string(Address target, Address from)>;

// The text of each instruction, from GNU objdump. Throws Assembly or Limit, naming `file`.
std::vector<std::string> disassemble_words(std::span<const PlacedWord> code,
                                           const NameOfTarget& name_of, const std::string& file);

// A range to disassemble: the instructions that start within the first `bytes` of `code`, which
// lies at `address`.
struct X86Code {
  Address address = 0;
  std::uint64_t bytes = 0;
  std::string_view code;
};

struct X86Instruction {
  std::size_t range = 0;
  Address address = 0;
  std::string text;
};

// Like disassemble_words(), but for x86-64, whose programs can be profiled too.
std::vector<X86Instruction> disassemble_x86(std::span<const X86Code> ranges,
                                            const NameOfTarget& name_of, const std::string& file);

}  // namespace m1pmu
