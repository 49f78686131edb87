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
  // If both are set, the runs end at whichever limit comes first.
  std::optional<std::uint64_t> runs;
  std::optional<Seconds> duration;  // for each command
  std::uint64_t warmup = 0;
  std::optional<Seconds> timeout;  // for one run
  bool shell = false;
  bool show_output = false;
  bool ignore_failure = false;
  std::uint64_t seed = 0;  // for shuffling the order of the runs
  // Whether to record the state of the machine too, which is needed to compare these runs with
  // those of another occasion.
  bool watch_conditions = false;
  // Is called before any command runs, with the events that can be counted. It may throw.
  std::function<void(const std::vector<std::string>&)> check_countable;
  // While it returns true, another set of runs is added, up to a few sets.
  std::function<bool(const StatSamples&)> wants_more_runs;
};

struct StatOutcome {
  StatSamples samples;
  // Set after Ctrl-C, or if access was refused. The samples are then incomplete.
  std::optional<Failure> stopped;
};

// Runs the commands in turns, so that other work on the machine affects them equally.
StatOutcome run_stat(const StatOptions& options, StatPlan plan, ProgramCounters& counters,
                     Console& console);

}  // namespace m1pmu
