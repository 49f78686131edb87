#pragma once

// What --function may hold: names and patterns, joined by commas.

#include "snippet/functions/function_file.h"

namespace m1pmu {

// A comma in the brackets of a C++ name is part of that name. Throws Usage for an empty item.
std::vector<std::string> split_function_list(std::string_view list);

bool has_wildcard(std::string_view item);

// The functions that the file's --function stands for, in the order of their code. It is empty
// unless that is a pattern which matches. A `*` in the name of a C++ function makes no pattern.
std::vector<std::string> functions_of_pattern(const FunctionFile& file, const Symbols& symbols);

}  // namespace m1pmu
