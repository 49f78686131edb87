// A model of a core, from a recording of it. docs/models.md has the method.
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
  std::size_t forms = 0;                        // of the table, that were used
  std::vector<std::string> unexplained;         // those whose readings the model does not reproduce
  std::vector<std::string> unexplained_fusion;  // the same, of the tests of fusion
};

// What the recording does not show is taken over from `base`, or if that is null from the nearest
// built-in core. Throws Recording if it has no instruction table and no tests of fusion.
ModelFit fit_model(const Recording& recording, const EventTable& events, const CoreModel* base);

}  // namespace m1pmu
