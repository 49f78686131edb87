#pragma once

#include <vector>

#include "snippet/loop/tracer.h"
#include "snippet/paste/dialect.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Indexes of instructions, from a loop's first to its last.
struct LoopSpan {
  std::size_t first;
  std::size_t last;
};

// Whether the code can get from one instruction to another, by any way or by going forward only.
bool reaches(const TracedCode& code, std::size_t from, std::size_t to, bool forward_only);

// The loops of a body, in order. Loops that nest or overlap count as one.
std::vector<LoopSpan> find_loop_spans(const TracedCode& body);

// Whether the body was pasted from elsewhere, and cannot mean to run whole in each repetition.
bool is_pasted(const Snippet& snippet, PasteOrigin origin, const Symbols& symbols,
               const ObjectCode& code, const TracedCode& body, const std::vector<LoopSpan>& loops);

}  // namespace m1pmu
