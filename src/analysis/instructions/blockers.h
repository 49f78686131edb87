#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// The blockers with which pipes are found. A blocker is an instruction of one uop whose independent
// copies keep a set of pipes full. A recording names each by its mnemonic.
namespace m1pmu {

// A nop needs no pipe, so it shows how many instructions the front end delivers in a cycle.
inline constexpr std::string_view kFrontEndProbe = "nop";

// It takes one front-end slot but holds an ALU for two cycles. So it can fill all the ALUs of a
// core that has so many that adds would fill the front end first.
inline constexpr std::string_view kDoubleBlocker = "bic x0, x1, x2, ror #7";

// An instruction of one uop, of a kind that a core might give pipes of its own.
struct BlockerCandidate {
  enum class Unit : std::uint8_t { Integer, Memory, Simd };

  std::string_view text;
  // `unit` and `like` only choose which mixes to time first. A wrong guess just costs more mixes.
  Unit unit = Unit::Integer;
  std::string_view like;  // mnemonics of candidates that probably share its pipes
  bool iterates = false;  // it may hold a pipe for several cycles, as a divide does
};

// Of two with the same pipes, the earlier is kept.
std::span<const BlockerCandidate> blocker_candidates();

std::string blocker_name(std::string_view text);

}  // namespace m1pmu
