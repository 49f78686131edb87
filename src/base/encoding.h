#pragma once

#include <string>

namespace m1pmu {

// Converts text in any Unicode encoding, or in Windows-1252, to UTF-8 with "\n" and plain spaces.
// Lines keep their numbers. Neither this function nor read_text() is linked into the public
// library.
std::string decode_text(std::string bytes, const std::string& file = "");

}  // namespace m1pmu
