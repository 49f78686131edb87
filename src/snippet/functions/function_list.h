#pragma once

// What --function may hold: names and patterns, joined by commas.

#include "snippet/functions/function_file.h"

namespace m1pmu {

// Splits that list. A comma within the brackets of a C++ name is part of that name. Throws Usage
// for an empty item.
std::vector<std::string> split_function_list(std::string_view list);

bool has_wildcard(std::string_view item);

// If the file's --function is a pattern, returns the functions that match it, in the order of their
// code. Otherwise returns nothing. A `*` that is part of a C++ function's name, as in `sum(long*)`,
// is not a wildcard.
std::vector<std::string> functions_of_pattern(const FunctionFile& file, const Symbols& symbols);

}  // namespace m1pmu
