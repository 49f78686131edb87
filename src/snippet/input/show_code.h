#pragma once

#include "snippet/source/snippet.h"

namespace m1pmu {

// A plain snippet as a file, with its notes and the functions that it calls in comments. Throws
// Assembly or Limit.
std::string show_code(const Snippet& snippet, const Symbols& symbols);

}  // namespace m1pmu
