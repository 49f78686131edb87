#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <set>

#include "isa/registers.h"
#include "snippet/toolchain/elf.h"

namespace m1pmu {

inline constexpr unsigned kArgumentRegisters = 8;  // of each kind

// What the machine code shows of a function that has no prototype: the registers that it, or the
// first function that it calls, reads before anything writes them.
struct EntryRegisters {
  using Set = std::bitset<Register::kCount>;
  Set surely;   // an instruction works on it, and no way to that instruction writes it
  Set perhaps;  // on some way, or only to save or shuffle it
  Set unseen;   // it is still unwritten where the code goes on in another file, or through a
                // register
  // For each vector register, the sizes in bits of the numbers that are read from it.
  std::array<std::set<unsigned>, kArgumentRegisters> widths;
  // Above 0 if it always returns with a value in x0 that it computed and did not use.
  std::optional<unsigned> result_bytes;

  EntryRegisters(const ElfObject& object, const ElfSymbol& function);
};

}  // namespace m1pmu
