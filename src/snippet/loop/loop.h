#pragma once

#include "snippet/paste/dialect.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Whether the text of a body has a backward branch. Hand-written code without one is never treated
// as a paste.
bool may_hold_loop(const Snippet& snippet);

// The front end for pasted code. A body that works as it stands, such as a loop that starts its own
// counter, is left as it is. Any other is cut down to one turn, and gets a set-up and enough memory
// for the whole run. Throws Assembly or Limit, with the file and line.
Snippet emit_pasted_loops(Snippet snippet, PasteOrigin origin, const BuildRequest& request);

}  // namespace m1pmu
