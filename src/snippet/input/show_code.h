#pragma once

#include "snippet/source/snippet.h"

namespace m1pmu {

// The text that --show-code prints: a plain snippet as a file, with its notes and the disassembly
// of the functions that it calls in comments. Throws Assembly or Limit.
std::string show_code(const Snippet& snippet, const Symbols& symbols);

}  // namespace m1pmu
