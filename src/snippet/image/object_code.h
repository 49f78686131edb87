#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snippet/toolchain/elf.h"
#include "snippet/toolchain/linker.h"

namespace m1pmu {

// Maps offsets in the code to the lines of the snippet's file that they came from.
class LineTable {
 public:
  // Overrides whatever was added from this offset on.
  void add(std::uint64_t offset, int line);
  std::optional<int> at(std::uint64_t offset) const;

 private:
  std::vector<std::pair<std::uint64_t, int>> starts_;
};

// Maps the offset or address at which each symbol starts to its name. An empty name marks the end
// of the last symbol.
using SymbolMap = std::map<std::uint64_t, std::string>;

// Null if `at` is in no symbol.
const SymbolMap::value_type* symbol_at(const SymbolMap& symbols, std::uint64_t at);
// Names a place, as in "sum+0x18".
std::optional<std::string> symbol_and_offset(const SymbolMap& symbols, std::uint64_t at);

// The pieces of one side of a snippet, which are assembled as a section each.
enum class Piece {
  Setup,
  SideSetup,
  Body,
  Support,
  Literals,  // the constants of the body's `ldr x0, =value`, which all its copies share
};
inline constexpr std::size_t kPieceCount = 5;

struct PiecePlace {
  Piece piece;
  std::uint64_t offset;
};

struct Relocation {
  std::uint64_t offset;
  std::uint32_t type;           // R_AARCH64_*
  std::optional<Piece> target;  // nothing for an absolute value
  std::uint64_t addend;
};

struct PieceCode {
  Words words;
  std::uint64_t alignment = kWordBytes;
  std::vector<Relocation> relocations;
  LineTable lines;
  LineTable origins;  // like `lines`, but gives indexes into the piece's Section
  std::map<std::uint64_t, bool> data_from;  // whether what follows each offset is data

  std::uint64_t bytes() const { return words.size() * kWordBytes; }
  bool is_data(std::uint64_t offset) const;
};

// A snippet's objects after linking, at the addresses where they run.
struct LinkedCode {
  Address base = 0;
  PieceCode text;
  std::vector<DataSegment> segments;
  SymbolMap symbols;  // by address
  MissingSymbols missing;
  // Each unsafe instruction that was replaced by a trap, with the reason.
  std::map<Address, std::string> withheld;
  std::map<std::string, Address, std::less<>> roots;
  std::vector<std::string> assumptions;
  std::string with_lines;  // the linker's output, if it has debug information
};

struct ObjectCode {
  std::array<PieceCode, kPieceCount> pieces;
  std::shared_ptr<const LinkedCode> linked;  // null if the snippet has no objects
  std::optional<PiecePlace> on_fault;

  PieceCode& operator[](Piece piece) { return pieces.at(static_cast<std::size_t>(piece)); }
  const PieceCode& operator[](Piece piece) const {
    return pieces.at(static_cast<std::size_t>(piece));
  }
};

// The names of the sections and symbols that assembler.cpp writes into the assembler's input, and
// that read_object_code() looks for in its output.
std::string section_name(Piece piece);
// Pairs of 32-bit words: an address and its input line.
inline constexpr std::string_view kLineSection = ".m1pmu.lines";
inline constexpr std::string_view kBodyEndSymbol = "m1pmu.body_end";
inline constexpr std::string_view kOnFaultSymbol = "m1pmu.on_fault";
inline constexpr std::string_view kCheckpointPrefix = "m1pmu.line.";

// Little-endian, and padded with zeros.
Words to_words(std::string_view bytes);

// Where a line of the assembler's input came from.
struct InputLine {
  int number = 0;  // in the snippet's file
  int index = 0;   // in its Section
  // It defines a symbol. If the output lacks that, an unclosed comment or block swallowed the line.
  bool is_checkpoint = false;
};

// Reads the assembler's output. Its undefined symbols are looked up in the roots of `linked`.
// Throws Assembly or Limit, naming `file`.
ObjectCode read_object_code(const ElfObject& elf, const std::vector<InputLine>& input,
                            std::shared_ptr<const LinkedCode> linked, const std::string& file);

}  // namespace m1pmu
