#pragma once

#include <optional>
#include <vector>

#include "analysis/rates/statistics.h"
#include "recording/recording.h"

// Compares a command's runs with stored ones. The two did not take turns, so the machine's speed
// and its other work differed between them, and the scatter within each shows neither.

namespace m1pmu {

// The runs of one command at one time. Times are in seconds.
struct Occasion {
  std::vector<double> wall;
  std::vector<double> cpu;  // user and system time
  RunConditions conditions;
  double crowding = 0;  // as in StatSetting
  double cpus = 1;      // that it could use
};

// How many times as long something takes as it did.
struct TimeRatio {
  double value = 1;
  Interval range{1, 1};
};

struct OccasionChange {
  // Of the same work. The range holds that of every reference workload, since it is not known which
  // of them the command is like.
  TimeRatio drift;
  bool drift_measured = false;

  // These are of the command's own doing: drift is taken out, and its doubt is in the range.
  TimeRatio wall;  // the range takes in any wait for a CPU too
  // Its CPU time and its sleep together, which other work does not lengthen. It is there only if
  // the machine was busy.
  std::optional<TimeRatio> cpu_and_sleep;
  // That sum follows the wall time only while the command can use as many CPUs as before.
  bool less_parallel = false;
  bool more_parallel = false;
};

// Nothing if the runs are too few for a range, or took no time.
std::optional<OccasionChange> compare_occasions(const Occasion& then, const Occasion& now,
                                                double risk);

}  // namespace m1pmu
