#pragma once

#include <vector>

#include "snippet/loop/tracer.h"
#include "snippet/source/snippet.h"

namespace m1pmu {

// Indexes of instructions, from a loop's first to its last.
struct LoopSpan {
  std::size_t first;
  std::size_t last;
};

// Where the direct branch at `index` goes. Nothing for a call or a branch out of the piece.
std::optional<std::size_t> local_target(const TracedCode& code, std::size_t index);

// The loops of a body, in order. Loops that nest or overlap count as one.
std::vector<LoopSpan> find_loop_spans(const TracedCode& body);

// Whether the body was pasted from elsewhere, and cannot mean to run whole in each repetition.
bool is_pasted(const Snippet& snippet, const Symbols& symbols, const ObjectCode& code,
               const TracedCode& body, const std::vector<LoopSpan>& loops);

}  // namespace m1pmu
