#pragma once

// These functions work out the values of a snippet's settings. All of them throw Syntax or Limit,
// with the file and line.

#include "snippet/source/snippet.h"

namespace m1pmu {

// Evaluates one of the snippet's expressions.
std::int64_t evaluate(const Snippet& snippet, const SourceLine& expression, const Symbols& symbols);

// The value of each parameter and of PAGE. `overrides` that the snippet does not declare become
// symbols too.
Symbols bind_parameters(const Snippet& snippet, const Symbols& overrides, std::uint64_t page_size);

// Replaces the snippet's `//@ memory` with --memory, if that was given.
void apply_memory_option(Snippet& snippet);
MemoryPlan plan_memory(const Snippet& snippet, const Symbols& symbols);

struct LoopCounts {
  std::uint64_t unroll = 1;
  std::uint64_t iterations = 1;

  std::uint64_t repetitions() const { return unroll * iterations; }
};

// Chooses the unrolling and the number of turns for a body of `copy_bytes`.
LoopCounts plan_loop(const Snippet& snippet, const Symbols& symbols, const RunLength& length,
                     std::uint64_t copy_bytes);

}  // namespace m1pmu
