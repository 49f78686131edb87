// The range of values that a model file accepts. A fitted model must stay within it too.
#pragma once

#include <cstdint>

#include "base/limits.h"

namespace m1pmu {

// One instruction takes up to this many entries of a queue or register file at once, so none may be
// smaller.
inline constexpr unsigned kMostEntriesAtOnce = 5;
inline constexpr unsigned kMostEntries = 65536;
// A uop's times are kept in a byte, and a division can add 64 cycles to them.
inline constexpr unsigned kLongestUop = 190;
inline constexpr unsigned kLongestWait = 2000;  // for a miss or a flush
inline constexpr std::uint64_t kLargestCache = 256 * kMiB;

}  // namespace m1pmu
