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

// Which line of the snippet's file the bytes from each offset on came from.
class LineTable {
 public:
  // Overrides whatever was added from this offset on.
  void add(std::uint64_t offset, int line);
  std::optional<int> at(std::uint64_t offset) const;

 private:
  std::vector<std::pair<std::uint64_t, int>> starts_;
};

// Which symbol the bytes from each offset or address on belong to. An empty name ends the last.
using SymbolMap = std::map<std::uint64_t, std::string>;

// Null if `at` is in no symbol.
const SymbolMap::value_type* symbol_at(const SymbolMap& symbols, std::uint64_t at);
// "sum+0x18"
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
  LineTable origins;                        // the same, as indexes into the piece's Section
  std::map<std::uint64_t, bool> data_from;  // whether what follows each offset is data

  std::uint64_t bytes() const { return words.size() * kWordBytes; }
  bool is_data(std::uint64_t offset) const;
};

// What a snippet's objects became, at the addresses where it runs.
struct LinkedCode {
  Address base = 0;
  PieceCode text;
  std::vector<DataSegment> segments;
  SymbolMap symbols;  // by address
  MissingSymbols missing;
  std::map<Address, std::string> withheld;  // instructions that a trap has replaced, and why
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

// What the assembler's input and its output agree on.
std::string section_name(Piece piece);
inline constexpr std::string_view kLineSection = ".m1pmu.lines";  // 32-bit pairs: place, input line
inline constexpr std::string_view kBodyEndSymbol = "m1pmu.body_end";
inline constexpr std::string_view kOnFaultSymbol = "m1pmu.on_fault";
inline constexpr std::string_view kCheckpointPrefix = "m1pmu.line.";

// Little-endian, and padded with zeros.
Words to_words(std::string_view bytes);

// Where a line of the assembler's input came from.
struct InputLine {
  int number = 0;              // in the snippet's file
  int index = 0;               // in its Section
  bool is_checkpoint = false;  // the output must hold its symbol, or else something swallowed it
};

// Reads the assembler's output, whose undefined symbols are the roots of `linked`. Throws Assembly
// or Limit, naming `file`.
ObjectCode read_object_code(const ElfObject& elf, const std::vector<InputLine>& input,
                            std::shared_ptr<const LinkedCode> linked, const std::string& file);

}  // namespace m1pmu
