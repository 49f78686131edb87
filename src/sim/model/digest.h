#pragma once

#include <cstdint>

#include "base/random.h"

namespace m1pmu {

// One term of the digest of a table. Terms are added up, so a change to one entry updates the
// digest without a look at the others.
inline std::uint64_t hash_of(std::uint64_t place, std::uint64_t value) {
  return Random(Random(place).next() ^ value).next();
}

}  // namespace m1pmu
