#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace m1pmu {

using Symbols = std::map<std::string, std::int64_t>;

// Integer arithmetic (+ - * / % << >> and brackets) over symbols and numbers, which may be hex or
// end in KiB, MiB or GiB. Throws Syntax, with no file or line.
std::int64_t evaluate(std::string_view expression, const Symbols& symbols);

bool is_symbol_name(std::string_view text);

}  // namespace m1pmu
