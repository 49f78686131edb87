#pragma once

#include <cerrno>
#include <utility>

#include "experiment/stat/program_counters.h"

namespace m1pmu {

inline constexpr std::uint32_t kIcestormType = 8;
inline constexpr std::uint32_t kFirestormType = 9;

// The E cores are scattered, as on an Ultra, and one P core is offline.
inline Topology scattered_m1() {
  Topology topology;
  for (int number = 0; number < 6; ++number) {
    const bool small = number == 0 || number == 3;
    topology.cpus.push_back({.number = number,
                             .online = number != 4,
                             .midr = small ? 0x610f0280 : 0x610f0290,
                             .core = small ? CoreType::Efficiency : CoreType::Performance});
  }
  return topology;
}

inline std::vector<PerfPmu> scattered_m1_pmus() {
  const auto pmu = [](const char* name, std::uint32_t type, std::vector<int> cpus) {
    return PerfPmu{name, type, std::move(cpus), 8, {type, 0x02}, {type, 0x8c}};
  };
  return {pmu("apple_icestorm_pmu", kIcestormType, {0, 3}),
          pmu("apple_firestorm_pmu", kFirestormType, {1, 2, 5})};
}

// Gives every event of a run the reading that a test chooses.
struct ScriptedCounters final : ProgramCounters {
  int open(const CountedGroup& group, const PerfOptions& options) override {
    last_options = options;
    if (group.size() > counters) return EINVAL;
    if (refusal == 0) sizes.push_back(group.size());
    return refusal;
  }

  std::vector<std::optional<PerfReading>> finish() override {
    std::vector<std::optional<PerfReading>> readings;
    for (const std::size_t size : std::exchange(sizes, {})) {
      readings.push_back(reading);
      if (reading) readings.back()->counts.resize(size, reading->counts.at(0));
    }
    return readings;
  }

  int refusal = 0;
  std::size_t counters = kCounterCount;
  std::optional<PerfReading> reading;
  PerfOptions last_options;
  std::vector<std::size_t> sizes;
};

}  // namespace m1pmu
