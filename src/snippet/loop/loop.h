#pragma once

#include "snippet/paste/dialect.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the text of a body branches backward. Hand-written code that does not is no paste.
bool may_hold_loop(const Snippet& snippet);

// The front end for pasted code. A body that means something as it stands, such as a loop with its
// own counter, is left as it is. Any other is cut down to one turn, and gets a set-up and memory
// that last the run. Throws Assembly or Limit, with the file and line.
Snippet emit_pasted_loops(Snippet snippet, PasteOrigin origin, const BuildRequest& request);

}  // namespace m1pmu
