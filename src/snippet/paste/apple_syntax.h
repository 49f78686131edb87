#pragma once

#include "isa/syntax.h"

namespace m1pmu {

// Whether the statement has something that only Apple's assembler syntax has.
bool shows_apple_syntax(const Statement& written);

// Rewrites `fmla.4s v0, v1, v2[0]` and `name@PAGEOFF` for GNU as. Anything else is left alone.
void translate_apple_syntax(Statement& statement);

}  // namespace m1pmu
