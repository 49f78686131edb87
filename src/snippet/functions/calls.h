#pragma once

#include "snippet/functions/targets.h"

namespace m1pmu {

// The front end for a file of functions. It emits a plain snippet in which each side's body is one
// call. `snippet` holds the file's settings. Throws Syntax, Assembly or Limit, naming the file.
//
// The snippet's idle body makes the same call to an empty function, and its counts are subtracted
// later. That removes the loading of the arguments, the `bl` and the last `ret`. Cycles cannot be
// subtracted in this way, because the call overlaps the function's work.
Snippet emit_calls(const FunctionFile& file, const OtherFiles& others, Snippet snippet,
                   const BuildRequest& request);

}  // namespace m1pmu
