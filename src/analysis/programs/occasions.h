#pragma once

#include <optional>
#include <vector>

#include "analysis/rates/statistics.h"
#include "recording/recording.h"

// Compares a command's runs with stored ones. The two sets of runs did not alternate, so the
// machine's speed and load may have differed between them, and the scatter within each set does not
// show that. Speed is tracked by timing fixed reference workloads on both occasions.

namespace m1pmu {

// The runs of one command at one time. Times are in seconds.
struct Occasion {
  std::vector<double> wall;
  std::vector<double> cpu;  // user and system time
  RunConditions conditions;
  double crowding = 0;  // as in StatSetting
  double cpus = 1;      // how many it could use
};

// A time now, divided by the same time then.
struct TimeRatio {
  double value = 1;
  Interval range{1, 1};
};

struct OccasionChange {
  // How much slower the machine is for the same work. The range covers all the reference workloads,
  // since it is not known which of them the command resembles.
  TimeRatio drift;
  bool drift_measured = false;

  // The next two are the command's own change: the drift is divided out, and the drift's
  // uncertainty widens their ranges.
  TimeRatio wall;  // its range also allows for time spent waiting for a CPU
  // Its CPU time plus its sleep, which competing work does not lengthen. It is set only if the
  // machine was busy.
  std::optional<TimeRatio> cpu_and_sleep;
  // Whether the command keeps fewer or more tasks runnable than it did. If so, `cpu_and_sleep` is
  // no longer a fair stand-in for wall time.
  bool less_parallel = false;
  bool more_parallel = false;
};

// Nothing if the runs are too few for a range, or took no time.
std::optional<OccasionChange> compare_occasions(const Occasion& then, const Occasion& now,
                                                double risk);

}  // namespace m1pmu
