#pragma once

#include <vector>

#include "analysis/overview/checkup.h"
#include "chip/chip.h"

namespace m1pmu {

// Leases a CPU and runs every self-test on its PMU. The first check is the lease itself, and the
// only one if that is refused.
std::vector<Check> check_leased_cpu(int cpu, const Chip& chip);

}  // namespace m1pmu
