#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "snippet/object/elf.h"
#include "snippet/object/object_code.h"

namespace m1pmu {

// A section that the linker loads. Code is divided at its functions, so that each is loaded only
// if it is needed. Data is one part, since compilers reach several variables from one address.
class InputSection {
 public:
  struct Part {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    const ElfSymbol* symbol = nullptr;  // its name, if it has one
    bool needed = false;
  };

  // `symbols` are those that are defined in the section.
  InputSection(const ElfObject& object, const ElfSection& section,
               std::span<const ElfSymbol* const> symbols);

  const ElfObject& object() const { return object_; }
  const ElfSection& section() const { return section_; }
  Piece piece() const;
  bool is_thread_local() const;
  bool is_all_zero() const { return section_.bytes.empty(); }

  // An offset outside the section gives the nearest part.
  Part& part_at(std::uint64_t offset);
  std::span<const ElfRelocation> relocations_of(const Part& part) const;
  // The offsets in this section that a part needs without a relocation: those that the assembler
  // resolved, and the next part if it can run on into that.
  std::vector<std::uint64_t> direct_references(const Part& part) const;

  // Copies the needed parts to `offset` in a piece that has room for the section.
  void copy_to(PieceCode& piece, std::uint64_t offset) const;

 private:
  bool is_data(std::uint64_t offset) const;
  void divide(std::vector<const ElfSymbol*> labels);

  const ElfObject& object_;
  const ElfSection& section_;
  std::vector<ElfRelocation> relocations_;  // by offset
  std::vector<Part> parts_;
  std::map<std::uint64_t, bool> data_from_;
};

}  // namespace m1pmu
