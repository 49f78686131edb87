#include "experiment/runner/fingerprint.h"

#include <fmt/format.h>

#include <bit>

namespace m1pmu {

BuildRequest first_request(const Snippet& snippet, const Symbols& parameters,
                           const Target& target) {
  return {bind_parameters(snippet, parameters, target.page_size),
          {target.repetitions, target.unroll, !snippet.iterations}};
}

AssembledSnippet build_code(const Snippet& snippet, const BuildRequest& request) {
  return assemble_snippet(plain_snippet(snippet, request), request.symbols);
}

std::string fingerprint_of(const Snippet& snippet, const AssembledSnippet& code) {
  std::uint64_t hash = 0;
  const auto add = [&](auto... values) {
    ((hash = Random(hash ^ static_cast<std::uint64_t>(values)).next()), ...);
  };
  const auto add_segments = [&](const std::vector<DataSegment>& segments) {
    for (const DataSegment& segment : segments) add(segment.bytes, derive_seed(0, segment.start));
  };
  for (const ObjectCode& side : code.sides) {
    if (side.linked) {
      for (const std::uint32_t word : side.linked->text.words) add(word);
      add_segments(side.linked->segments);
    }
    if (side.on_fault) add(side.on_fault->piece, side.on_fault->offset);
    for (const PieceCode& piece : side.pieces) {
      add(piece.words.size(), piece.relocations.size(), piece.alignment);
      for (const std::uint32_t word : piece.words) add(word);
      for (const Relocation& one : piece.relocations) {
        add(one.offset, one.type, one.target.has_value(), one.target.value_or(Piece{}), one.addend);
      }
    }
  }
  const MemoryPlan memory = plan_memory(code.snippet, code.symbols);
  add(memory.bytes, memory.fill, memory.stride);
  add_segments(memory.blocks);
  for (const std::optional<SourceLine>& count : {snippet.unroll, snippet.iterations}) {
    add(count ? evaluate(snippet, *count, code.symbols) : 0);
  }
  add(std::bit_cast<std::uint64_t>(snippet.expect));
  if (snippet.kept.any() || snippet.enters_kernel)
    add(derive_seed(0, snippet.kept.to_string()), snippet.enters_kernel);
  return fmt::format("{:016x}", hash);
}

}  // namespace m1pmu
