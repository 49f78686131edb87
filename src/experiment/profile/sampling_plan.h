#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "experiment/stat/program_counters.h"
#include "import/perf/samples.h"

namespace m1pmu {

struct SamplingChoices {
  StatChoices stat;                               // events, core, CPU and kernel
  std::optional<std::uint64_t> period;            // for the events that were named
  std::uint64_t most_samples_a_second = 100'000;  // of one event, before the kernel throttles it
};

struct SamplingPlan {
  std::vector<int> cpus;  // empty for any
  bool kernel = false;
  std::vector<std::string> events;  // for `perf record -e`, each an event or a group
  ProfilePart part;                 // with no samples yet
};

// Leaves out, and warns of, the events that `counters` refuses. Throws Usage, and Access.
SamplingPlan plan_sampling(const SamplingChoices& choices, const Topology& topology,
                           const std::vector<PerfPmu>& pmus, const EventTable& table,
                           ProgramCounters& counters);

}  // namespace m1pmu
