// What tests need of the simulator, beyond open_sim_backend() in backend/options.h.
#pragma once

#include <memory>

#include "backend/options.h"
#include "model/config.h"
#include "sim/machine/wiring.h"

namespace m1pmu {

// The sizes of the core that these options simulate.
CoreConfig simulated_core(const BackendOptions& options);

// What each id really counts, and on which counters. Only tests may use this, never an analysis.
Wiring simulated_wiring(const BackendOptions& options);

// A simulated chip with another core in place of its own.
std::unique_ptr<Backend> open_sim_backend(const BackendOptions& options, const CoreConfig& core);

}  // namespace m1pmu
