#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "experiment/profile/sampling_plan.h"

namespace m1pmu {

// Where a profiled program's standard output goes.
enum class ProgramOutput { Stdout, Stderr };

struct SampledRun {
  std::string bad_end;       // as in ProfileEntry
  bool interrupted = false;  // a signal to m1pmu ended it
};

// Runs a program under `perf record`, which writes `file`. Ctrl-C and other signals to stop are
// passed on to the program. After one has come, further ones are ignored, so that the samples still
// get read. Throws Command if the program cannot start, and Access if perf fails.
SampledRun run_sampled(const std::vector<std::string>& command, const SamplingPlan& plan,
                       const PerfTool& perf, const std::filesystem::path& file,
                       ProgramOutput output);

}  // namespace m1pmu
