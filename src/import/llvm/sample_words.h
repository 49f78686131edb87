#pragma once

#include <cstdint>
#include <vector>

namespace m1pmu {

// Sample encodings of every instruction that isa/ decodes. The first word of each instruction has
// ordinary operands. Later ones have the special constants, zero registers and repeated registers
// that may change its cost.
std::vector<std::uint32_t> sample_words();

}  // namespace m1pmu
