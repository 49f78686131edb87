#pragma once

#include "snippet/paste/dialect.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Makes pasted bodies assemble. It drops debug and unwind directives, moves constant pools to the
// support code, and replaces references to symbols that were not pasted. A branch to such a symbol
// becomes a branch to itself, and an `adrp` of one becomes a `mov` of the memory's address. Returns
// the origin, which is Foreign if there was such a symbol. A typo in hand-written code is left for
// the assembler to report.
PasteOrigin complete_paste(Snippet& snippet, PasteOrigin origin);

}  // namespace m1pmu
