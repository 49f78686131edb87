#include "snippet/image/screening.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/error.h"
#include "isa/instruction.h"
#include "isa/words.h"

namespace m1pmu {
namespace {

// Whether the word is data and not code. The whole body is executed, so a `.word` there is an
// instruction.
bool is_table_data(const ObjectCode& code, const PieceCode& piece, std::uint64_t offset) {
  return &piece != &code[Piece::Body] && piece.is_data(offset);
}

constexpr const char* kWritesVendorRegister =
    "this writes one of Apple's own registers, which could hang the core; the harness programs the "
    "PMU, so remove it";
constexpr const char* kMakesSystemCall =
    "measured code may not make system calls; count a whole program with 'm1pmu stat'";

// Bit n is set if the code may read xn before it writes it.
std::uint32_t registers_read_first(const Words& words) {
  std::uint32_t written = 0;
  std::uint32_t read = 0;
  bool may_be_skipped = false;
  for (const std::uint32_t word : words) {
    const Instruction instruction = decode(word);
    for (const Register each : instruction.reads) {
      if (each.file() == RegisterFile::Integer) read |= 1U << each.number() & ~written;
    }
    may_be_skipped = may_be_skipped || instruction.branch_offset > 4;
    for (const Register each : instruction.writes) {
      if (each.file() == RegisterFile::Integer && !may_be_skipped) written |= 1U << each.number();
    }
  }
  return read;
}

}  // namespace

void refuse_unsafe_code(const ObjectCode& code, const std::string& file) {
  for (const PieceCode& piece : code.pieces) {
    std::set<std::uint64_t> relocated;
    for (const Relocation& relocation : piece.relocations) relocated.insert(relocation.offset);
    for (std::uint64_t offset = 0; offset < piece.bytes(); offset += kWordBytes) {
      const std::uint32_t word = piece.words[offset / kWordBytes];
      if (word == 0) continue;  // padding, which may be megabytes
      const auto refuse = [&](const char* message) {
        throw Error(ErrorKind::Refused, message, file, piece.lines.at(offset));
      };
      // This check covers data too, since a branch could reach it.
      if (writes_vendor_register(word)) refuse(kWritesVendorRegister);
      if (is_table_data(code, piece, offset)) continue;
      if (is_system_call(word)) refuse(kMakesSystemCall);
      const std::optional<std::int64_t> distance = direct_branch_offset(word);
      if (distance && !piece.is_data(offset) && !relocated.contains(offset) &&
          offset + *distance > piece.bytes()) {
        refuse("this branches out of its section, into the harness or past it; use a label");
      }
    }
  }
}

void withhold_unsafe_code(LinkedCode& code, const std::string& file) {
  for (std::uint64_t offset = 0; offset < code.text.bytes(); offset += kWordBytes) {
    std::uint32_t& word = code.text.words[offset / kWordBytes];
    const bool hangs = writes_vendor_register(word);
    if (!hangs && (!is_system_call(word) || code.text.is_data(offset))) continue;
    const std::string why = fmt::format(
        "at {}, {}", symbol_and_offset(code.symbols, code.base + offset).value_or("its start"),
        hangs ? kWritesVendorRegister : kMakesSystemCall);
    // Data cannot be replaced, and a branch could reach it.
    if (code.text.is_data(offset)) throw Error(ErrorKind::Refused, why, file);
    code.withheld[code.base + offset] = why;
    word = kBreakpointWord;
  }
}

int find_free_register(std::span<const ObjectCode> sides, const RegisterSet& kept, bool one_turn,
                       const std::string& file) {
  constexpr std::uint32_t kAll = 0x7fffffff;
  const auto kept_integers = static_cast<std::uint32_t>((kept & RegisterSet(kAll)).to_ulong());
  std::uint32_t used_by_code = kept_integers;
  std::uint32_t used_by_data = 0;
  for (const ObjectCode& side : sides) {
    for (const PieceCode& piece : side.pieces) {
      for (std::uint64_t offset = 0; offset < piece.bytes(); offset += kWordBytes) {
        if (piece.words[offset / kWordBytes] == 0) continue;
        (is_table_data(side, piece, offset) ? used_by_data : used_by_code) |=
            integer_registers_used(piece.words[offset / kWordBytes]);
      }
    }
  }
  if (sides.front().linked) {
    for (const ObjectCode& side : sides) {
      if (!side.linked) continue;
      for (const std::uint32_t word : side.linked->text.words) {
        if (word != 0) used_by_code |= integer_registers_used(word);
      }
    }
    // A function must preserve x19 to x28, and the harness uses x26 to x28, which leaves x19 to
    // x25. Prefer one that the code never names, since that is safe even if the code breaks the
    // rule.
    constexpr std::uint32_t kPreserved = 0x03f80000;
    const std::uint32_t unnamed = kPreserved & ~used_by_code;
    const std::uint32_t free = unnamed != 0 ? unnamed : kPreserved & ~kept_integers;
    if (free != 0) return static_cast<int>(std::bit_width(free)) - 1;
    throw Error(ErrorKind::Refused, "the loop's counter needs one of x19 to x25; keep fewer", file);
  }
  // Data may really be instructions written with .word, so avoid the registers that it would use,
  // if possible. x30 is the last choice, so that a stray `ret` finds 0 there and faults.
  constexpr std::uint32_t kBelowLink = 0x3fffffff;
  for (const std::uint32_t free : {kBelowLink & ~used_by_code & ~used_by_data,
                                   kBelowLink & ~used_by_code, kAll & ~used_by_code}) {
    if (free != 0) return static_cast<int>(std::bit_width(free)) - 1;
  }
  std::uint32_t live = one_turn ? kept_integers : kAll;
  for (const ObjectCode& side : sides) live |= registers_read_first(side[Piece::Body].words);
  if ((live & kAll) != kAll) return std::countr_one(live);
  throw Error(ErrorKind::Refused,
              "the snippet uses all of x0 to x30; leave one unnamed for the loop's counter", file);
}

std::uint32_t registers_taken_from_harness(const ObjectCode& code) {
  Words in_order;
  for (const Piece piece : {Piece::Setup, Piece::SideSetup, Piece::Body}) {
    in_order.insert(in_order.end(), code[piece].words.begin(), code[piece].words.end());
  }
  std::uint32_t taken = registers_read_first(in_order);
  // Support code may be called at any point, so every register that it uses counts. A large support
  // section is mostly padding, so repeated words are decoded once.
  Words support;
  std::ranges::unique_copy(code[Piece::Support].words, std::back_inserter(support));
  for (const std::uint32_t word : support) taken |= integer_registers_used(word);
  return taken;
}

}  // namespace m1pmu
