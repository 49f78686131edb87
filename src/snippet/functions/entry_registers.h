#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <set>

#include "isa/registers.h"
#include "snippet/toolchain/elf.h"

namespace m1pmu {

inline constexpr unsigned kArgumentRegisters = 8;  // x0 to x7, and likewise v0 to v7

// What the machine code shows of a function that has no prototype: the registers that it, or the
// first function that it calls, reads before anything writes them.
struct EntryRegisters {
  using Set = std::bitset<Register::kCount>;
  // Every path to some instruction that needs the register's value leaves it unwritten.
  Set surely;
  // It is read before it is written on at least one path, if only to be saved or shuffled.
  Set perhaps;
  // It may still be unwritten at a call, an indirect branch or a jump out of the object, so code
  // that is not analysed may read it.
  Set unseen;
  // For each vector register, the sizes in bits of the numbers that are read from it.
  std::array<std::set<unsigned>, kArgumentRegisters> widths;
  // The size of the value that the function returns. It is above 0 only if, at every return, x0
  // holds a value that the function computed and did not use itself.
  std::optional<unsigned> result_bytes;

  EntryRegisters(const ElfObject& object, const ElfSymbol& function);
};

}  // namespace m1pmu
