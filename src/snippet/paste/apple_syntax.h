#pragma once

#include <string_view>

#include "snippet/paste/statement.h"

namespace m1pmu {

// Whether the line has something that only Apple's assembler syntax has.
bool shows_apple_syntax(std::string_view line);

// Rewrites `fmla.4s v0, v1, v2[0]` and `name@PAGEOFF` for GNU as. Anything else is left alone.
void translate_apple_syntax(PastedStatement& statement);

}  // namespace m1pmu
