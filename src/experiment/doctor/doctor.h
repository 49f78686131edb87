#pragma once

#include <optional>

#include "analysis/overview/checkup.h"
#include "chip/chip.h"

namespace m1pmu {

struct DoctorOptions {
  // By default one CPU of each core type is tested.
  std::optional<CoreType> core;
  std::optional<int> cpu;
  bool experimental = false;  // try the freeze on overflow too
};

// Checks this machine. A problem is reported as a check's result. It throws only Usage, for a CPU
// that does not exist, and Interrupted.
Checkup run_doctor(const DoctorOptions& options);

}  // namespace m1pmu
