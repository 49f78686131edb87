#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// The instructions with which pipes are found. A recording names them by their mnemonics.
namespace m1pmu {

// It needs no pipe, so it shows how many instructions the front end delivers in a cycle.
inline constexpr std::string_view kFrontEndProbe = "nop";

// It goes down an ALU twice, so it can fill more of them than the front end can fill with adds.
inline constexpr std::string_view kDoubleBlocker = "bic x0, x1, x2, ror #7";

// An instruction of one uop, of a kind that a core might give pipes of its own.
struct BlockerCandidate {
  enum class Unit : std::uint8_t { Integer, Memory, Simd };

  std::string_view text;
  // These two choose which mixes to time first. A wrong guess costs only more mixes.
  Unit unit = Unit::Integer;
  std::string_view like;  // mnemonics
  bool iterates = false;  // it may hold a pipe for several cycles, as a divide does
};

// Of two with the same pipes, the earlier is kept.
std::span<const BlockerCandidate> blocker_candidates();

std::string blocker_name(std::string_view text);

}  // namespace m1pmu
