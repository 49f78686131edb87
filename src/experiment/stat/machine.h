#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "analysis/programs/stat.h"
#include "base/limits.h"
#include "host/topology.h"

namespace m1pmu {

// The facts for StatSetting::machine, which are those that make times on one machine differ from
// times on another.
std::map<std::string, std::string> describe_machine(const Topology& topology,
                                                    const StatSetting& setting);

// Measures StatSetting::crowding: the CPU time that other work took on the commands' CPUs since the
// meter was made, relative to the commands' own CPU time.
class CrowdingMeter {
 public:
  // `cpus` are those that the commands may use.
  explicit CrowdingMeter(std::vector<int> cpus);

  // Call it while no command runs. `commands_time` is the CPU time of all their runs so far.
  double read(Seconds commands_time) const;

 private:
  struct CpuTotals {
    Seconds idle{};
    Seconds own{};  // the CPU time of the calling thread
    std::chrono::steady_clock::time_point at;
  };
  CpuTotals read_totals() const;

  std::vector<int> cpus_;
  CpuTotals start_;
};

}  // namespace m1pmu
