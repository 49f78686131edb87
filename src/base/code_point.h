#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace m1pmu {

struct CodePoint {
  char32_t value;
  std::size_t bytes;
};

// Nothing if the text does not start with valid UTF-8.
std::optional<CodePoint> first_code_point(std::string_view text);

}  // namespace m1pmu
