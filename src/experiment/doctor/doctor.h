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

// Checks this machine. Whatever is wrong with it is a check's result: it throws only Usage, for a
// CPU that is not there, and Interrupted.
Checkup run_doctor(const DoctorOptions& options);

}  // namespace m1pmu
