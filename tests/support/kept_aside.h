#pragma once

#include <cstdint>
#include <string_view>

namespace m1pmu {

// Whether a page of applecpu is of a mnemonic that judges the simulator. This was fixed before any
// page was read. Whoever changes the simulator's tables must not look at the figures of these
// mnemonics, or the comparison means nothing.
inline bool is_kept_aside(std::string_view page) {
  std::uint32_t hash = 2166136261;  // FNV-1a
  for (const char letter : page.substr(0, page.find('_'))) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
  }
  return hash % 5 == 0;
}

}  // namespace m1pmu
