#pragma once

#include <cstdint>
#include <string>

#include "host/topology.h"
#include "support/files.h"

namespace m1pmu {

inline constexpr std::uint64_t kIcestormMidr = 0x611f0221;
inline constexpr std::uint64_t kFirestormMidr = 0x611f0231;

// A root folder with as much of sys/ and proc/ as a test puts there.
struct MadeUpMachine : Scratch {
  void cpu_file(int cpu, const std::string& name, const std::string& text) const {
    write("sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/" + name, text + "\n");
  }
  void add_cpu(int cpu, std::uint64_t midr) const {
    cpu_file(cpu, "regs/identification/midr_el1", std::to_string(midr));
  }
  // CPUs 0 and 1 are efficiency cores, and 2 and 3 performance cores.
  void become_m1() const {
    for (int cpu = 0; cpu < 4; ++cpu) add_cpu(cpu, cpu < 2 ? kIcestormMidr : kFirestormMidr);
    using namespace std::string_literals;
    write("sys/firmware/devicetree/base/compatible", "apple,j274\0apple,arm-platform\0"s);
  }
  Topology topology() const { return read_topology(path()); }
};

}  // namespace m1pmu
