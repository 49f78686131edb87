#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "analysis/overview/checkup.h"
#include "host/distribution.h"
#include "host/topology.h"
#include "pmu/module.h"

namespace m1pmu {

// What can be told of a machine without touching its PMU.
struct Machine {
  std::filesystem::path root;
  Topology topology;
  Distribution distribution;
  std::uint64_t page_size;
};

Machine read_machine(const std::filesystem::path& root, std::uint64_t page_size);
// A Checkup with the machine's facts, and no checks yet.
Checkup describe_machine(const Machine& machine);

Check check_chip(const Machine& machine);
Check check_platform(const Machine& machine);
// The kernel's headers matter only until the module is built.
Check check_headers(const Machine& machine, bool module_loaded);
Check check_permission(const ModuleInfo& module, int cpu);
Check check_assembler(const Machine& machine);
Check check_perf(int cpu);
// Checks for the `perf` program, which only `profile` and `import` need.
Check check_perf_tool(const Machine& machine);
// Warns unless the governor is `performance`. Main memory takes the same time at any clock rate, so
// its latency in cycles changes with the clock. Returns nothing if the kernel has no cpufreq driver
// for these CPUs.
std::optional<Check> check_governor(const std::vector<Cpu>& cpus);

}  // namespace m1pmu
