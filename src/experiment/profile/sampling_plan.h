#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "experiment/stat/program_counters.h"
#include "import/perf/samples.h"

namespace m1pmu {

struct SamplingChoices {
  StatChoices stat;                     // events, core, CPU and kernel
  std::optional<std::uint64_t> period;  // --period, which applies to the events of -e
  // The rate of one event above which the kernel throttles it.
  std::uint64_t most_samples_a_second = 100'000;
};

struct SamplingPlan {
  std::vector<int> cpus;  // empty if the program may run on any CPU
  bool kernel = false;
  std::vector<std::string> events;  // for `perf record -e`, each an event or a group
  ProfilePart part;                 // with no samples yet
};

// Chooses the events to sample, and their periods. Each event overflows by itself, so its samples
// fall where it happens. Events that do not fit the counters at once form groups that take turns
// within the run. Each group has its own cycles and instructions, to set its counts against. Events
// that `counters` refuses are left out, with a warning. Throws Usage or Access.
SamplingPlan plan_sampling(const SamplingChoices& choices, const Topology& topology,
                           const std::vector<PerfPmu>& pmus, const EventTable& table,
                           ProgramCounters& counters);

}  // namespace m1pmu
