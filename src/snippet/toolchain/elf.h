#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// The names and bytes in these structs point into the file's contents, which must outlive them.

struct ElfSymbol {
  std::string_view name;
  std::uint16_t section;  // an index, SHN_UNDEF, SHN_ABS or SHN_COMMON
  std::uint64_t value;
  std::uint64_t size = 0;
  std::uint8_t type = 0;     // STT_*
  std::uint8_t binding = 0;  // STB_*

  // Whether it defines the name for other files too.
  bool is_exported() const;
};

struct ElfRelocation {
  std::uint64_t offset;
  std::uint32_t type;
  std::uint32_t symbol;  // checked to be an index into ElfObject::symbols
  std::int64_t addend;
};

struct ElfSection {
  std::string_view name;
  bool loaded = false;  // part of the program, unlike symbols and debugging data
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::string_view bytes;  // empty for .bss
  std::vector<ElfRelocation> relocations;
  std::uint32_t type = 0;   // SHT_*
  std::uint64_t flags = 0;  // SHF_*
  std::uint64_t address = 0;
};

struct ElfObject {
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;
};

// Parses the output of the assembler or the linker. Throws Assembly.
ElfObject parse_elf(std::string_view file);
// Parses a user's object file, which may turn out to be any kind of file. The error then says what
// kind it is, and names `name`.
ElfObject parse_object_file(std::string_view file, const std::string& name);

// A symbol as its author wrote it: "sum(long const*, long)" for C++.
std::string demangled(std::string_view symbol);

}  // namespace m1pmu
