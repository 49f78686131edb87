#pragma once

#include "base/error.h"
#include "host/perf_event.h"

namespace m1pmu {

// A CPU's PMU, once it has been seen to count this thread's cycles and instructions there. Throws
// Access, with the remedy.
PerfPmu probe_perf(int cpu);

// For a pinned group that could not be scheduled.
Error perf_counters_taken(int cpu);

}  // namespace m1pmu
