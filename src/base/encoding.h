#pragma once

#include <string>

namespace m1pmu {

// Text in whatever encoding ICU recognises, as UTF-8 with "\n" and plain spaces. Lines keep their
// numbers. Throws Syntax, naming `file`, if it recognises none. The public library does not have
// this function, nor read_text().
std::string decode_text(std::string bytes, const std::string& file = "");

}  // namespace m1pmu
