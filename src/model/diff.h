#pragma once

#include <string>
#include <vector>

#include "model/core_model.h"

namespace m1pmu {

// What one of two models has for a figure.
struct FigureSide {
  std::string value;               // empty if the model has nothing of that name
  const Figure* figure = nullptr;  // that gives the value; null for a default
};

struct FigureDifference {
  std::string name;
  FigureSide a;
  FigureSide b;
};

struct ModelDiff {
  std::size_t compared = 0;
  std::vector<FigureDifference> differences;
  std::vector<FigureDifference> agreements;  // the other figures
};

// Compares the values that apply to each instruction, however the files spell them. Pipes may be
// numbered differently in the two models, so a class's pipes are compared by their number and by
// what else runs on them. The result may not outlive the models.
ModelDiff diff_models(const CoreModel& a, const CoreModel& b);

}  // namespace m1pmu
