#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace m1pmu {

enum class CheckStatus {
  Ok,
  Warning,  // measuring works, with a limit
  Failed,
  Skipped,  // it could not be tried
};

struct Check {
  std::string name;
  CheckStatus status = CheckStatus::Ok;
  std::string seen;
  std::string remedy;  // empty if nothing is to be done, or `seen` says it
};

// The self-tests of one core type.
struct CoreCheckup {
  std::string core;
  int cpu = 0;
  std::vector<Check> checks;
};

struct CpuFacts {
  int number = 0;
  bool online = true;
  std::optional<std::uint64_t> midr;
  std::optional<std::string> core;
  std::optional<int> cluster;
};

// What `doctor` found. A fact that the machine does not give stays empty.
struct Checkup {
  std::optional<std::string> chip;
  std::optional<std::string> model;
  std::optional<std::string> kernel;
  std::optional<std::string> distribution;
  std::uint64_t page_size = 0;
  std::vector<CpuFacts> cpus;

  std::vector<Check> checks;
  std::vector<CoreCheckup> cores;
  bool native_usable = false;
  bool perf_usable = false;  // whether the perf backend can measure snippets

  int count(CheckStatus status) const {
    int found = 0;
    for (const Check& check : checks) found += check.status == status ? 1 : 0;
    for (const CoreCheckup& core : cores) {
      for (const Check& check : core.checks) found += check.status == status ? 1 : 0;
    }
    return found;
  }
};

}  // namespace m1pmu
