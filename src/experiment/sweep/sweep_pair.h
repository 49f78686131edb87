#pragma once

#include "analysis/pairs/timing.h"
#include "experiment/runner/snippet_runner.h"
#include "experiment/sweep/id_survey.h"

namespace m1pmu {

// Sweeps one pair, in these steps:
// 1. Screen each candidate id on both sides, to see whether it counts and on which counters.
// 2. Sample the ids whose sides may differ, eight to a pass, with the sides taking turns. Spare
//    counters go to the other ids that counted.
// 3. Sample the empty harness, whose counts the analysis subtracts.
// 4. Take more samples of the events whose verdict is still in doubt.
// Events that `timing` knows to follow time get no samples of their own in step 2.
void sweep_pair(SnippetRunner& runner, const Candidates& candidates, const Timing& timing,
                Entry& entry);

}  // namespace m1pmu
