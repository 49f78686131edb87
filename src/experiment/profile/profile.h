#pragma once

#include <string>
#include <vector>

#include "experiment/profile/sampled_run.h"

namespace m1pmu {

struct ProfileOutcome {
  Recording recording;
  bool interrupted = false;
};

// Runs a program once, and reads its samples. Throws Command, Access and Recording.
ProfileOutcome run_profile(const std::vector<std::string>& command, SamplingPlan plan,
                           const PerfTool& perf, const EventTable& table, ProgramOutput output);

}  // namespace m1pmu
