#pragma once

#include "analysis/pairs/timing.h"
#include "experiment/runner/snippet_runner.h"
#include "experiment/sweep/id_survey.h"

namespace m1pmu {

// Screens the candidates on both sides of a pair, then samples those that may differ. `timing`
// spares the samples of events that are known to follow time.
void sweep_pair(SnippetRunner& runner, const Candidates& candidates, const Timing& timing,
                Entry& entry);

}  // namespace m1pmu
