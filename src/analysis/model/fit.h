// Builds a model of a core from a recording of it, starting from a base model.
// 1. The verdicts on fusion and elimination are applied (fusion_fit.h).
// 2. The tests of the instruction table become trials (trials.h), whose times on any model can be
//    estimated from their machine code (estimate.h).
// 3. Each trial that the model gets wrong proposes changes to costs (cost_search.h) or pipes
//    (pipe_search.h), and all trials vote on them (ballot.h).
// 4. The probes give the sizes of caches, queues and other structures (sizes.h).
// 5. Each figure is marked as measured, guessed or taken over from the base (origins.h).
#pragma once

#include <map>
#include <string>
#include <vector>

#include "chip/events.h"
#include "model/core_model.h"
#include "recording/recording.h"

namespace m1pmu {

struct ModelFit {
  CoreModel model;
  std::size_t forms = 0;                        // how many forms of the table were used
  std::vector<std::string> unexplained;         // forms whose readings the model does not reproduce
  std::vector<std::string> unexplained_fusion;  // tests of fusion that it does not reproduce
};

// What the recording does not show is taken over from `base`, or if that is null from the nearest
// built-in core. Throws Recording if it has no instruction table and no tests of fusion.
ModelFit fit_model(const Recording& recording, const EventTable& events, const CoreModel* base);

}  // namespace m1pmu
