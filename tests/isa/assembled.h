#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "snippet/image/assembler.h"

namespace m1pmu {

// The word of each line, from one run of the assembler. Throws if a line does not assemble.
inline std::vector<std::uint32_t> words_of(const std::vector<std::string>& lines) {
  std::vector<std::uint32_t> words;
  for (const auto& assembled : assemble_each(lines)) {
    if (!assembled) throw std::invalid_argument("cannot assemble " + lines.at(words.size()));
    words.push_back(assembled->at(0));
  }
  return words;
}

inline std::uint32_t word_of(const std::string& line) { return words_of({line}).front(); }

}  // namespace m1pmu
