#pragma once

#include <string>
#include <vector>

#include "recording/recording.h"

namespace m1pmu {

// Names the results that the machine may have skewed: those that depend on main memory and ran
// while the clock rate moved, and those with runs that were kept although they were preempted.
std::vector<std::string> run_warnings(const Recording& recording);

}  // namespace m1pmu
