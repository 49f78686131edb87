#pragma once

#include "snippet/functions/targets.h"

namespace m1pmu {

// The front end for a file of functions: each side's body is one call. `snippet` is the file's
// settings. Throws Syntax, Assembly or Limit, naming the file.
Snippet emit_calls(const FunctionFile& file, const OtherFiles& others, Snippet snippet,
                   const BuildRequest& request);

}  // namespace m1pmu
