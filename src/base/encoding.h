#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace m1pmu {

struct CodePoint {
  char32_t value;
  std::size_t bytes;
};

// Nothing if the text does not start with valid UTF-8.
std::optional<CodePoint> first_code_point(std::string_view text);
// Characters that make a terminal or a page show text in another order than it has.
bool is_direction_override(char32_t value);

// Text as editors save it (UTF-8, UTF-16, UTF-32 or Latin-1; byte-order marks; any line ending;
// typographic spaces) as UTF-8 with "\n" and plain spaces. Lines keep their numbers.
std::string decode_text(std::string bytes);

}  // namespace m1pmu
