#pragma once

#include <string>

namespace m1pmu {

// Text in any form of Unicode or in Windows-1252, as UTF-8 with "\n" and plain spaces. Lines keep
// their numbers. The public library does not have this function, nor read_text().
std::string decode_text(std::string bytes, const std::string& file = "");

}  // namespace m1pmu
