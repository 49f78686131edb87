#pragma once

#include "experiment/runner/snippet_runner.h"
#include "recording/annotation.h"

namespace m1pmu {

// Traces one more run of the real side, and turns it into an annotation. `runner` must be on a
// simulator without noise. `usual` and `cycles` are the counts, and the cycles per repetition, that
// its earlier runs gave. Throws what a run throws, and Assembly or Limit.
Annotation annotate_run(SnippetRunner& runner, const Counts& usual, double cycles);

}  // namespace m1pmu
