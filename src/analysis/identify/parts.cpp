#include "analysis/identify/parts.h"

#include <algorithm>

#include "recording/file.h"

namespace m1pmu {

CoreParts parts_like(std::span<const Recording> parts, const Source& like) {
  CoreParts alike;
  for (const Recording& part : parts) {
    const Source& source = part.source;
    // Only keys that both have are compared. An import does not know its MIDR, and must still join
    // a sweep of the same chip.
    const auto differs = [&](const char* key) {
      return source.machine.contains(key) && like.machine.contains(key) &&
             source.machine.at(key) != like.machine.at(key);
    };
    if (source.chip == like.chip && source.core == like.core &&
        source.simulated() == like.simulated() &&
        source.machine.contains("scramble") == like.machine.contains("scramble") &&
        std::none_of(kChipIdentityKeys.begin(), kChipIdentityKeys.end(), differs)) {
      alike.push_back(&part);
    }
  }
  return alike;
}

}  // namespace m1pmu
