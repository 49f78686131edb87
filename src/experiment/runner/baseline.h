#pragma once

#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// Adds samples of what the harness counts by itself, for the events of one pass. Most events are
// counted with an empty loop. But the loop's instructions overlap with the snippet's and add no
// cycles, so cycles and the events in `follows_time` are counted with no loop at all. With
// --latency, barriers keep everything from overlapping, so all events are counted with the loop of
// empty calls.
void sample_baseline(SnippetRunner& runner, const Selection& pass, int samples,
                     const IdSet& follows_time, Counts& baseline,
                     std::optional<std::uint64_t> freeze_after = {});

}  // namespace m1pmu
