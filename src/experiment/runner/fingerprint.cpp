#include "experiment/runner/fingerprint.h"

#include <fmt/format.h>

#include <bit>

namespace m1pmu {

std::string fingerprint_of(const Snippet& snippet, const AssembledSnippet& code) {
  std::uint64_t hash = 0;
  const auto add = [&](auto... values) {
    ((hash = Random(hash ^ static_cast<std::uint64_t>(values)).next()), ...);
  };
  for (const ObjectCode& side : code.sides) {
    for (const PieceCode& piece : side.pieces) {
      // A snippet in assembly must keep the fingerprint that it has in older recordings.
      if (&piece >= &side[Piece::Constants] && !side.called) continue;
      if (piece.zero_bytes != 0) add(piece.zero_bytes);
      add(piece.words.size(), piece.relocations.size(), piece.alignment);
      for (const std::uint32_t word : piece.words) add(word);
      for (const Relocation& one : piece.relocations) {
        add(one.offset, one.type, one.target.has_value(), one.target.value_or(Piece{}), one.addend);
      }
    }
  }
  add(code.memory.bytes, code.memory.fill, code.memory.stride);
  for (const std::optional<SourceLine>& count : {snippet.unroll, snippet.iterations}) {
    add(count ? evaluate(snippet, *count, code.symbols) : 0);
  }
  add(std::bit_cast<std::uint64_t>(snippet.expect));
  return fmt::format("{:016x}", hash);
}

}  // namespace m1pmu
