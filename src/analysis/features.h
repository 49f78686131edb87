#pragma once

#include <bitset>
#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace m1pmu {

// Something that can be counted in machine code: a quantity of the instructions of one class that
// have one trait, such as "16-byte beats of" "vector loads" "with write-back". Each part indexes a
// list of analysis/feature_words.h.
struct Feature {
  std::uint8_t subject = 0;
  std::uint8_t trait = 0;
  std::uint8_t quantity = 0;
  bool long_code_lines = false;  // stands in place of the three parts

  auto operator<=>(const Feature&) const = default;
};

// The cache lines that the instructions take up, if their copies together outgrow the L1I.
inline constexpr Feature kLongCodeLines{.long_code_lines = true};

std::string describe(Feature feature);
// 0 for the count of a broad class, and more for each thing that narrows or weighs it.
float complexity(Feature feature);

// The features of a piece of code, each instruction taken once.
class CodeFeatures {
 public:
  // `unrolled` is how many copies of the code stood in a row; 1 if that is unknown.
  CodeFeatures(std::span<const std::uint32_t> code, double unrolled);

  float count(Feature feature) const;
  // Every feature that is not zero.
  std::map<Feature, float> all() const;

 private:
  static constexpr std::size_t kMostChoices = 256;

  // Instructions that no feature tells apart.
  struct Form {
    std::bitset<kMostChoices> subjects;
    std::bitset<kMostChoices> traits;
    std::vector<unsigned> quantities;

    bool operator==(const Form&) const = default;
  };

  static Form form_of(std::uint32_t word);

  std::vector<std::pair<Form, float>> forms_;  // and how many have each
  float long_code_lines_ = 0;
};

}  // namespace m1pmu
