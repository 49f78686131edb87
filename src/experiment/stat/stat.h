#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/programs/stat.h"
#include "base/console.h"
#include "base/limits.h"
#include "experiment/stat/program_counters.h"

namespace m1pmu {

struct StatOptions {
  std::vector<std::string> commands;
  // With both, the runs end at whichever comes first.
  std::optional<std::uint64_t> runs;
  std::optional<Seconds> duration;  // for each command
  std::uint64_t warmup = 0;
  std::optional<Seconds> timeout;  // for one run
  bool shell = false;
  bool show_output = false;
  bool ignore_failure = false;
  std::uint64_t seed = 0;  // of the order of the runs
  // Whether to find what it takes to compare these runs with those of another occasion.
  bool watch_conditions = false;
  // It is shown the events that can be counted before any command runs, and may throw.
  std::function<void(const std::vector<std::string>&)> check_countable;
  // While it says so, the runs are taken again and added, a few times at most.
  std::function<bool(const StatSamples&)> wants_more_runs;
};

struct StatOutcome {
  StatSamples samples;
  std::optional<Failure> stopped;  // Ctrl-C, or access refused: the samples are incomplete
};

// Runs the commands in turns, so that other work on the machine affects them equally.
StatOutcome run_stat(const StatOptions& options, StatPlan plan, ProgramCounters& counters,
                     Console& console);

}  // namespace m1pmu
