#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "experiment/table/test_runner.h"
#include "isa/registers.h"

namespace m1pmu {

// The latencies of the helper instructions that close a latency chain. They are measured and not
// taken from a table, since nothing is known of a new core. Each is measured once, when it is first
// needed. Threads may share one object.
class HelperLatencies {
 public:
  explicit HelperLatencies(TestRunner& runner) : runner_(runner) {}

  // The helper's latency in whole cycles, or nothing if only a round trip through it can be timed.
  // The measurements behind it are added to `evidence`, unless they are there already.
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
