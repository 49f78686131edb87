#include "analysis/instructions/blockers.h"

#include <array>

namespace m1pmu {

std::span<const BlockerCandidate> blocker_candidates() {
  using Unit = BlockerCandidate::Unit;
  static constexpr auto kCandidates = std::to_array<BlockerCandidate>({
      {"add x0, x1, #1", Unit::Integer, ""},
      {"sub x0, x1, x2", Unit::Integer, "add"},  // M4's E core has a pipe that takes no constant
      {"cmp x1, #1", Unit::Integer, "add"},
      {"mrs x0, nzcv", Unit::Integer, "cmp"},
      {"cbz x1, .+4", Unit::Integer, "mrs"},
      {"mul x0, x1, x2", Unit::Integer, "add"},
      {"madd x0, x1, x2, x3", Unit::Integer, "mul"},
      {"udiv x0, x1, x2", Unit::Integer, "add mul", true},
      {"crc32x w0, w1, x2", Unit::Integer, "madd mul"},
      {"bfi x0, x1, #3, #7", Unit::Integer, "crc32x"},
      {"xpaci x0", Unit::Integer, "add crc32x", true},
      {"ldr x0, [x1, #2048]", Unit::Memory, ""},
      {"str x0, [x1, #3072]", Unit::Memory, ""},
      {"eor v0.16b, v1.16b, v2.16b", Unit::Simd, ""},
      {"fmul d0, d1, d2", Unit::Simd, "eor"},
      {"fcsel d0, d1, d2, eq", Unit::Simd, "eor"},
      {"frecpe d0, d1", Unit::Simd, "fcsel"},
  });
  return kCandidates;
}

std::string blocker_name(std::string_view text) {
  return std::string(text.substr(0, text.find(' ')));
}

}  // namespace m1pmu
