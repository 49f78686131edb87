#pragma once

#include <functional>

#include "backend/backend.h"

namespace m1pmu {

// Subtracts from a run's reading what the counters saw of the fault handler. It finds that by
// calling `run` to go through the same instructions again, with the same events but without a
// fault. That is exact for events of retired instructions. Cycles and speculative events keep the
// cost of taking the fault and of returning. It does nothing if the run had no fault.
void subtract_handler(Reading& reading, const RunRequest& request, const Chip& chip,
                      const std::function<Reading(const RunRequest&)>& run);

}  // namespace m1pmu
