#pragma once

#include "snippet/paste/dialect.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Makes pasted bodies assemble: drops the directives that describe code, moves constant pools to
// the support code, and stands in for symbols that were not pasted. A branch to such a symbol
// becomes one to itself, and its adrp a move of the memory's address. Returns the origin, which is
// Foreign if there was such a symbol. A slip in hand-written code is left for the assembler to
// report.
PasteOrigin complete_paste(Snippet& snippet, PasteOrigin origin);

}  // namespace m1pmu
