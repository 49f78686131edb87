#pragma once

#include "analysis/timing.h"
#include "experiment/id_survey.h"
#include "experiment/rig.h"

namespace m1pmu {

// Screens the candidates on both sides of a pair, then samples those that may differ. `timing`
// spares the samples of events that are known to follow time.
void sweep_pair(Rig& rig, const Candidates& candidates, const Timing& timing, Entry& entry);

}  // namespace m1pmu
