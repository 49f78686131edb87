#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

using Address = std::uint64_t;
using Words = std::vector<std::uint32_t>;

inline constexpr std::uint64_t kWordBytes = 4;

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

// "sum+0x18"
std::optional<std::string> symbol_and_offset(const SymbolMap& symbols, std::uint64_t at);

// The pieces of one side of a snippet, which are assembled as a section each.
enum class Piece {
  Setup,
  SideSetup,
  Body,
  Support,
  Literals,  // the constants of the body's `ldr x0, =value`, which all its copies share
  // Only a compiled function has these two. They are mapped apart from the code, and never run.
  Constants,
  Data,
};
inline constexpr std::size_t kPieceCount = 7;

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
  std::map<std::uint64_t, bool> data_from;  // whether what follows each offset is data
  SymbolMap symbols;
  std::uint64_t zero_bytes = 0;  // of Piece::Data: what follows the words

  std::uint64_t bytes() const { return words.size() * kWordBytes; }
  bool is_data(std::uint64_t offset) const;
};

// Where a body is only a call, a recording shows this in its place.
struct CalledFunction {
  std::string call;  // "sum(mem, 100)"
  Words code;        // the function's own, without a last `ret`
};

struct ObjectCode {
  std::array<PieceCode, kPieceCount> pieces;
  std::optional<CalledFunction> called;

  PieceCode& operator[](Piece piece) { return pieces.at(static_cast<std::size_t>(piece)); }
  const PieceCode& operator[](Piece piece) const {
    return pieces.at(static_cast<std::size_t>(piece));
  }
};

// What the assembler's input and its output agree on.
std::string section_name(Piece piece);
inline constexpr std::string_view kLineSection = ".m1pmu.lines";  // 32-bit pairs: place, line
inline constexpr std::string_view kBodyEndSymbol = "m1pmu.body_end";
inline constexpr std::string_view kCheckpointPrefix = "m1pmu.line.";

// Little-endian, and padded with zeros.
Words to_words(std::string_view bytes);

// Reads the assembler's output. `checkpoints` are the lines whose symbol it must hold, to show that
// nothing swallowed them. Throws Assembly or Limit, naming `file`.
ObjectCode read_object_code(std::string_view elf, const std::vector<int>& checkpoints,
                            const std::string& file);

}  // namespace m1pmu
