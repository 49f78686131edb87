#pragma once

#include <functional>

#include "backend/backend.h"

namespace m1pmu {

// Takes what the fault handler counted off the reading of a run. `run` runs the same counters
// again, and is not called if there was no fault.
void subtract_handler(Reading& reading, const RunRequest& request, const Chip& chip,
                      const std::function<Reading(const RunRequest&)>& run);

}  // namespace m1pmu
