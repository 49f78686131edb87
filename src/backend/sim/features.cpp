#include "backend/sim/features.h"

#include <algorithm>
#include <span>

namespace m1pmu {
namespace {

struct EncodingPattern {
  std::uint32_t mask;
  std::uint32_t value;
};

constexpr EncodingPattern kRandomNumberReads[] = {{0xffffffc0, 0xd53b2400}};  // rndr, rndrrs

// BF16 and I8MM, which came with M2.
constexpr EncodingPattern kMatrixExtensions[] = {
    {0xfffffc00, 0x1e634000},  // bfcvt
    {0xbffffc00, 0x0ea16800},  // bfcvtn
    {0xbf60fc00, 0x2e40fc00},  // bfdot, bfmlal
    {0xffe0fc00, 0x6e40ec00},  // bfmmla
    {0xbf00f400, 0x0f00f000},  // bfdot, bfmlal, sudot and usdot by element
    {0xdfe0f400, 0x4e80a400},  // smmla, ummla, usmmla
    {0xbfe0fc00, 0x0e809c00},  // usdot
};

bool matches_any(std::span<const EncodingPattern> patterns, std::uint32_t word) {
  return std::any_of(patterns.begin(), patterns.end(), [word](const EncodingPattern& pattern) {
    return (word & pattern.mask) == pattern.value;
  });
}

}  // namespace

Availability availability_of(const Instruction& instruction, const Chip& chip) {
  if (instruction.kind == Kind::Unknown || matches_any(kRandomNumberReads, instruction.word)) {
    return Availability::Undefined;
  }
  if (!matches_any(kMatrixExtensions, instruction.word)) return Availability::Runs;
  return chip.name == "m1" ? Availability::Undefined : Availability::NotEmulated;
}

}  // namespace m1pmu
