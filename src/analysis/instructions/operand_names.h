#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "recording/test_purpose.h"

namespace m1pmu {

struct PathNames {
  std::string input;
  std::string output;
};

// The two ends of a latency's path, such as "x3" and "flags". A published page only numbers them,
// so their names come from the instruction's text and machine code. An end that fits neither
// is called "operand 3".
PathNames name_path(const TestPurpose& purpose, std::string_view instruction,
                    std::span<const std::uint32_t> code);

}  // namespace m1pmu
