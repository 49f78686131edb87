#pragma once

#include <string>
#include <string_view>

namespace m1pmu {

// Whether this is a compiler's whole output for macOS.
bool is_macos_assembly(std::string_view text);

// Translates it into assembly for ELF. `text` must be in the syntax of GNU as already. Each line
// keeps its number.
std::string translate_macos_assembly(std::string_view text);

}  // namespace m1pmu
