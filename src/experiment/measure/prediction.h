// Gives a result of `measure` its annotation, whichever backend counted it.
#pragma once

#include "backend/options.h"
#include "experiment/measure/measure.h"

namespace m1pmu {

// The options that simulate the core of `measured`, without noise. `given` are those that opened
// it, with any model. Throws Usage if there is no model of that core, and Access if no simulator.
BackendOptions simulator_for(const Backend& measured, BackendOptions given);

// As count_code(). Code that the simulator cannot run keeps its counts, and gets a warning.
CountedCode count_and_annotate(const RunContext& context, const BackendOptions& simulator,
                               Snippet snippet, std::span<const Event> events,
                               const Sampling& sampling, Entry& entry);

}  // namespace m1pmu
