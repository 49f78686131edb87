// Which chip and core a command's options ask the simulator for.
#pragma once

#include "backend/options.h"
#include "model/core_model.h"

namespace m1pmu {

struct ChosenCore {
  const Chip* chip = nullptr;  // whose PMU and events are simulated
  CoreType type = CoreType::Performance;
  CoreModel model;
};

// Both throw Usage if there is no such core, or if the options disagree with the model.
const Chip& simulated_chip(const BackendOptions& options);
ChosenCore choose_core(const BackendOptions& options);

Source simulated_source(const BackendOptions& options, const ChosenCore& chosen);

}  // namespace m1pmu
