#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "analysis/programs/stat.h"
#include "base/limits.h"
#include "host/topology.h"

namespace m1pmu {

// For StatSetting::machine: what makes times of this machine unlike those of another.
std::map<std::string, std::string> describe_machine(const Topology& topology,
                                                    const StatSetting& setting);

// Finds StatSetting::crowding, from its construction on.
class CrowdingMeter {
 public:
  // `cpus` are those that the commands may use.
  explicit CrowdingMeter(std::vector<int> cpus);

  // Call it while no command runs, with the CPU time of all their runs so far.
  double read(Seconds commands_time) const;

 private:
  struct CpuTotals {
    Seconds idle{};
    Seconds own{};  // of the calling thread
    std::chrono::steady_clock::time_point at;
  };
  CpuTotals read_totals() const;

  std::vector<int> cpus_;
  CpuTotals start_;
};

}  // namespace m1pmu
