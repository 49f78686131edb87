#pragma once

#include "experiment/runner/snippet_runner.h"
#include "recording/annotation.h"

namespace m1pmu {

// Follows one more run of the real side. The runner is on a simulator without noise, where the runs
// so far gave `usual`, and `cycles` a repetition. Throws as a run does, and Assembly or Limit.
Annotation annotate_run(SnippetRunner& runner, const Counts& usual, double cycles);

}  // namespace m1pmu
