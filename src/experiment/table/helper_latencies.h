#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "experiment/table/test_runner.h"
#include "isa/registers.h"

namespace m1pmu {

// The latencies of the instructions that close a chain, measured once and when first needed, since
// nothing is known of a new core. Threads may share one.
class HelperLatencies {
 public:
  explicit HelperLatencies(TestRunner& runner) : runner_(runner) {}

  // In whole cycles, or nothing if only a round trip can be timed. The runs behind it are added to
  // `evidence`, unless they are there.
  std::optional<double> latency_of(Helper helper, std::vector<Measurement>& evidence);

 private:
  struct FlagPaths {
    double to_flags = 0;
    double from_flags = 0;
  };

  std::optional<FlagPaths> flag_paths(RegisterFile file, std::vector<Measurement>& evidence);
  std::optional<double> move_into(RegisterFile file, std::vector<Measurement>& evidence);
  double chain_cycles(const std::vector<std::string>& chain, std::vector<Measurement>& evidence);

  struct TimedChain {
    Measurement measurement;
    double cycles = 0;
  };

  TestRunner& runner_;
  std::mutex mutex_;
  std::map<std::vector<std::string>, TimedChain> chains_;
};

}  // namespace m1pmu
