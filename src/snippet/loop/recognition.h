#pragma once

#include <vector>

#include "snippet/loop/tracer.h"
#include "snippet/paste/dialect.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// The indexes of a loop's first and last instructions.
struct LoopSpan {
  std::size_t first;
  std::size_t last;
};

// Whether there is a path from one instruction to another. With `forward_only`, the path may not
// take a backward branch.
bool reaches(const TracedCode& code, std::size_t from, std::size_t to, bool forward_only);

// The loops of a body, in order. Loops that nest or overlap count as one.
std::vector<LoopSpan> find_loop_spans(const TracedCode& body);

// Whether the body was pasted from elsewhere, so that a repetition should be one turn of its loop
// and not the whole body. The signs are that it came from a disassembler, that it loops with a
// compiler's labels, or that as an ordinary snippet it would fault or never end.
bool is_pasted(const Snippet& snippet, PasteOrigin origin, const Symbols& symbols,
               const ObjectCode& code, const TracedCode& body, const std::vector<LoopSpan>& loops);

}  // namespace m1pmu
