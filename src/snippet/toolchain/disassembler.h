#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "snippet/source/memory.h"

namespace m1pmu {

struct PlacedWord {
  Address address = 0;
  std::uint32_t word = 0;
};

// Writes the address that the instruction at `from` refers to.
using NameOfTarget = std::function<std::string(Address target, Address from)>;

// The text of each instruction, from GNU objdump. Throws Assembly or Limit, naming `file`.
std::vector<std::string> disassemble_words(std::span<const PlacedWord> code,
                                           const NameOfTarget& name_of, const std::string& file);

}  // namespace m1pmu
