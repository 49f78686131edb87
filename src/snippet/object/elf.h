#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

struct ElfSymbol {
  std::string name;
  std::uint16_t section;  // an index, SHN_UNDEF, SHN_ABS or SHN_COMMON
  std::uint64_t value;
  std::uint64_t size = 0;
  std::uint8_t type = 0;     // STT_*
  std::uint8_t binding = 0;  // STB_*
};

struct ElfRelocation {
  std::uint64_t offset;
  std::uint32_t type;
  std::uint32_t symbol;  // checked to be an index into ElfObject::symbols
  std::int64_t addend;
};

struct ElfSection {
  std::string name;
  bool loaded = false;  // part of the program, unlike symbols and debugging data
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::string_view bytes;  // into the file; empty for .bss
  std::vector<ElfRelocation> relocations;
  std::uint32_t type = 0;   // SHT_*
  std::uint64_t flags = 0;  // SHF_*
};

struct ElfObject {
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;
};

// The assembler's output: a little-endian AArch64 object file, which must outlive the result.
// Throws Assembly.
ElfObject parse_elf(std::string_view file);
// The same for a user's file, which may be anything. The error says what it is, and names `name`.
ElfObject parse_object_file(std::string_view file, const std::string& name);

}  // namespace m1pmu
