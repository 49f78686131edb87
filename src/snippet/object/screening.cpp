#include "snippet/object/screening.h"

#include <bit>
#include <set>

#include "base/error.h"
#include "isa/instruction.h"
#include "isa/words.h"

namespace m1pmu {
namespace {

// A body runs from end to end, so `.word` there is an instruction.
bool is_table_data(const ObjectCode& code, const PieceCode& piece, std::uint64_t offset) {
  return &piece != &code[Piece::Body] && piece.is_data(offset);
}

std::span<const PieceCode> executable_pieces(const ObjectCode& code) {
  return std::span(code.pieces).first(static_cast<std::size_t>(Piece::Constants));
}

}  // namespace

void refuse_unsafe_code(const ObjectCode& code, const std::string& file) {
  for (const PieceCode& piece : executable_pieces(code)) {
    std::set<std::uint64_t> relocated;
    for (const Relocation& relocation : piece.relocations) relocated.insert(relocation.offset);
    for (std::uint64_t offset = 0; offset < piece.bytes(); offset += kWordBytes) {
      const std::uint32_t word = piece.words[offset / kWordBytes];
      if (word == 0) continue;  // padding, which may be megabytes
      const auto refuse = [&](const char* message) {
        const std::optional<std::string> place = symbol_and_offset(piece.symbols, offset);
        throw Error(ErrorKind::Refused, place ? "at " + *place + ", " + message : message, file,
                    piece.lines.at(offset));
      };
      // Data too, since a branch can reach it.
      if (writes_vendor_register(word)) {
        refuse(
            "this writes one of Apple's own registers, which could hang the core; the harness "
            "programs the PMU, so remove it");
      }
      if (is_table_data(code, piece, offset)) continue;
      if (is_system_call(word)) {
        refuse("a snippet may not make system calls; count a whole program with 'm1pmu stat'");
      }
      const std::optional<std::int64_t> distance = direct_branch_offset(word);
      if (distance && !piece.is_data(offset) && !relocated.contains(offset) &&
          offset + *distance > piece.bytes()) {
        refuse("this branches out of its section, into the harness or past it; use a label");
      }
    }
  }
}

int find_free_register(std::span<const ObjectCode> sides, const std::string& file) {
  std::uint32_t used_by_code = 0;
  std::uint32_t used_by_data = 0;
  for (const ObjectCode& side : sides) {
    for (const PieceCode& piece : executable_pieces(side)) {
      for (std::uint64_t offset = 0; offset < piece.bytes(); offset += kWordBytes) {
        if (piece.words[offset / kWordBytes] == 0) continue;
        (is_table_data(side, piece, offset) ? used_by_data : used_by_code) |=
            integer_registers_used(piece.words[offset / kWordBytes]);
      }
    }
  }
  if (sides.front().called) {
    // A function hands x19 to x28 back as it found them. One that it never names is safe even from
    // code that breaks that rule. The harness has a use for those above x25.
    constexpr std::uint32_t kPreserved = 0x03f80000;
    const std::uint32_t unnamed = kPreserved & ~used_by_code;
    return static_cast<int>(std::bit_width(unnamed != 0 ? unnamed : kPreserved)) - 1;
  }
  // Data may be instructions spelt with .word, so what it seems to use is avoided if possible.
  // x30 comes last: a stray `ret` should find 0 there.
  constexpr std::uint32_t kBelowLink = 0x3fffffff;
  constexpr std::uint32_t kAll = 0x7fffffff;
  for (const std::uint32_t free : {kBelowLink & ~used_by_code & ~used_by_data,
                                   kBelowLink & ~used_by_code, kAll & ~used_by_code}) {
    if (free != 0) return static_cast<int>(std::bit_width(free)) - 1;
  }
  throw Error(ErrorKind::Refused,
              "the snippet uses all of x0 to x30; leave one unnamed for the loop's counter", file);
}

}  // namespace m1pmu
