#pragma once

#include "snippet/harness/workload.h"

namespace m1pmu {

// The machine code of a file of functions: each side's body is one call. It is not screened yet.
// Throws Syntax, Assembly or Limit, naming the file.
AssembledSnippet assemble_calls(const Snippet& snippet, const Symbols& symbols);

}  // namespace m1pmu
