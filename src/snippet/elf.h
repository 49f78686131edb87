#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

struct ElfSymbol {
  std::string name;
  std::uint16_t section;  // an index, SHN_UNDEF or SHN_ABS
  std::uint64_t value;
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
};

struct ElfObject {
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;
};

// A little-endian AArch64 object file, which must outlive the result. Throws Assembly.
ElfObject parse_elf(std::string_view file);

}  // namespace m1pmu
