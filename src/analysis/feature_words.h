#pragma once

#include <functional>
#include <string>
#include <vector>

#include "isa/instruction.h"

// The vocabulary of rules. Every word is worked out from an instruction's encoding alone.
namespace m1pmu {

struct FeatureTest {
  std::string words;
  std::function<bool(const Instruction&)> holds;
};

struct FeatureQuantity {
  std::string words;
  unsigned (*of)(const Instruction&);
};

// Classes of instructions: "vector loads".
const std::vector<FeatureTest>& feature_subjects();
// "with write-back". The first holds for every instruction.
const std::vector<FeatureTest>& feature_traits();
// "16-byte beats of". The first is 1 for every instruction.
const std::vector<FeatureQuantity>& feature_quantities();

}  // namespace m1pmu
