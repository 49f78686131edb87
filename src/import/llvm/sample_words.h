#pragma once

#include <cstdint>
#include <vector>

namespace m1pmu {

// Words of every instruction that isa/ decodes. The first word of each instruction has no special
// operand. Later ones have the constants, zero registers and repeated registers that may change its
// cost.
std::vector<std::uint32_t> sample_words();

}  // namespace m1pmu
