#pragma once

#include "base/error.h"
#include "chip/chip.h"
#include "host/perf_event.h"

namespace m1pmu {

// The perf PMU of a CPU, after checking that it really counts this thread's cycles and instructions
// there. Throws Access, with the remedy.
PerfPmu probe_perf(int cpu);

// The name of perf's device for a chip's core, or empty if there is none. Sysfs answers for this
// machine's own chip. For another chip, the answer is that of mainline Linux.
std::string perf_pmu_name(const Chip& chip, CoreType core, const std::filesystem::path& root = "/");

// The error for a pinned group that could not be scheduled.
Error perf_counters_taken(int cpu);

}  // namespace m1pmu
