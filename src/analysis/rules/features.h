#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "isa/instruction.h"

namespace m1pmu {

// Something that can be counted in machine code: a quantity of the instructions of one class that
// have one trait, such as "16-byte beats of" "vector loads" "with write-back". Each part indexes a
// list in features.cpp. Trait 0 holds for every instruction, and quantity 0 counts each one once.
struct Feature {
  std::uint8_t subject = 0;
  std::uint8_t trait = 0;
  std::uint8_t quantity = 0;

  auto operator<=>(const Feature&) const = default;
};

std::string describe(Feature feature);
// A penalty for the search. It is near 0 for the plain count of a broad class, and a trait or a
// quantity each add to it.
float complexity(Feature feature);

// The features of a piece of code in which each instruction runs once.
class CodeFeatures {
 public:
  explicit CodeFeatures(std::span<const std::uint32_t> code);

  float count(Feature feature) const;
  // Every feature that is not zero.
  std::map<Feature, float> all() const;

 private:
  std::vector<std::pair<Instruction, float>> instructions_;  // each with its number of copies
};

}  // namespace m1pmu
