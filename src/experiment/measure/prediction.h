// Adds an annotation to a result of `measure`. The annotation always comes from the simulator,
// whichever backend took the counts.
#pragma once

#include "backend/options.h"
#include "experiment/measure/measure.h"

namespace m1pmu {

// The options that simulate the core of `measured` without noise. `given` are the options with
// which `measured` was opened, and may include a model. Throws Usage if there is no model of that
// core, and Access if this build has no simulator.
BackendOptions simulator_for(const Backend& measured, BackendOptions given);

// Does what count_code() does, and annotates the result. If the simulator cannot run the code, the
// result keeps its counts and gets a warning.
CountedCode count_and_annotate(const RunContext& context, const BackendOptions& simulator,
                               Snippet snippet, std::span<const Event> events,
                               const Sampling& sampling, Entry& entry);

}  // namespace m1pmu
