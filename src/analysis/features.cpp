#include "analysis/features.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/feature_words.h"

namespace m1pmu {
namespace {

constexpr unsigned kCodeLineBytes = 64;
constexpr unsigned kLargestL1iKiB = 192;  // of any Apple core

template <std::size_t kSize>
std::vector<std::uint8_t> set_positions(const std::bitset<kSize>& bits) {
  std::vector<std::uint8_t> positions;
  for (std::size_t position = 0; position < kSize; ++position) {
    if (bits[position]) positions.push_back(static_cast<std::uint8_t>(position));
  }
  return positions;
}

}  // namespace

std::string describe(Feature feature) {
  if (feature.long_code_lines) {
    return fmt::format("{}-byte lines of code that unrolls to over {} KiB", kCodeLineBytes,
                       kLargestL1iKiB);
  }
  std::string words = feature_subjects()[feature.subject].words;
  if (feature.quantity != 0) words = feature_quantities()[feature.quantity].words + " " + words;
  if (feature.trait != 0) words += " " + feature_traits()[feature.trait].words;
  return words;
}

float complexity(Feature feature) {
  constexpr float kOfQuantity = 0.15F;
  constexpr float kOfTrait = 0.25F;
  if (feature.long_code_lines) return kOfQuantity + kOfTrait;
  // Each list runs from the general to the particular, which settles ties.
  constexpr float kOfPlace = 0.0005F;
  return (feature.quantity != 0 ? kOfQuantity : 0) + (feature.trait != 0 ? kOfTrait : 0) +
         kOfPlace * static_cast<float>(feature.subject + feature.trait + feature.quantity);
}

CodeFeatures::CodeFeatures(std::span<const std::uint32_t> code, double unrolled) {
  const auto bytes = static_cast<float>(code.size_bytes());
  if (unrolled * bytes > kLargestL1iKiB * 1024) long_code_lines_ = bytes / kCodeLineBytes;

  std::map<std::uint32_t, float> copies;
  for (const std::uint32_t word : code) ++copies[word];
  for (const auto& [word, count] : copies) {
    Form form = form_of(word);
    const auto known = std::find_if(forms_.begin(), forms_.end(),
                                    [&](const auto& other) { return other.first == form; });
    if (known == forms_.end()) {
      forms_.emplace_back(std::move(form), count);
    } else {
      known->second += count;
    }
  }
}

CodeFeatures::Form CodeFeatures::form_of(std::uint32_t word) {
  const Instruction instruction = decode(word);
  const auto holding = [&](const std::vector<FeatureTest>& tests) {
    std::bitset<kMostChoices> bits;
    for (std::size_t i = 0; i < tests.size(); ++i) bits.set(i, tests[i].holds(instruction));
    return bits;
  };
  Form form{holding(feature_subjects()), holding(feature_traits()), {}};
  for (const FeatureQuantity& quantity : feature_quantities()) {
    form.quantities.push_back(quantity.of(instruction));
  }
  return form;
}

float CodeFeatures::count(Feature feature) const {
  if (feature.long_code_lines) return long_code_lines_;
  float total = 0;
  for (const auto& [form, copies] : forms_) {
    if (form.subjects[feature.subject] && form.traits[feature.trait]) {
      total += copies * static_cast<float>(form.quantities[feature.quantity]);
    }
  }
  return total;
}

std::map<Feature, float> CodeFeatures::all() const {
  std::map<Feature, float> totals;
  if (long_code_lines_ > 0) totals[kLongCodeLines] = long_code_lines_;
  for (const auto& [form, copies] : forms_) {
    const std::vector<std::uint8_t> traits = set_positions(form.traits);
    for (const std::uint8_t subject : set_positions(form.subjects)) {
      for (const std::uint8_t trait : traits) {
        for (std::size_t quantity = 0; quantity < form.quantities.size(); ++quantity) {
          if (form.quantities[quantity] == 0) continue;
          totals[{subject, trait, static_cast<std::uint8_t>(quantity)}] +=
              copies * static_cast<float>(form.quantities[quantity]);
        }
      }
    }
  }
  return totals;
}

}  // namespace m1pmu
