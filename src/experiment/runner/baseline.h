#pragma once

#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// Adds samples of what the harness counts by itself, for the events of one pass. The loop's
// instructions overlap with the snippet's, so they add no cycles. Cycles, and the events in
// `follows_time`, are therefore counted with no loop, and all else with an empty loop. Nothing
// overlaps calls that are fenced, so there everything is counted with empty calls.
void sample_baseline(SnippetRunner& runner, const Selection& pass, int samples,
                     const IdSet& follows_time, Counts& baseline,
                     std::optional<std::uint64_t> freeze_after = {});

}  // namespace m1pmu
