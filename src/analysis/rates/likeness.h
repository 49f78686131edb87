#pragma once

#include <cstdint>

namespace m1pmu {

// How a figure of one core compares with that of another. Where a figure has several parts, the
// greatest of their values stands for it.
enum class Likeness : std::uint8_t {
  Absent,        // one side has no figure
  Same,          // within the tolerance
  Open,          // both have figures, which do not settle it, as with 3 and "at most 4"
  BoundsDiffer,  // both are upper bounds, so what they bound may still be the same
  Differs,
};

}  // namespace m1pmu
