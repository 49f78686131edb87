#include "analysis/rules/features.h"

#include <algorithm>
#include <string_view>

#include "analysis/classes/code_class.h"

// The vocabulary of rules: the English for some classes of instruction. Do not add a word to make
// one event's rule fit: the word would then hold the answer, and the rule would say nothing. What a
// short rule misses is listed as an exception.
namespace m1pmu {
namespace {

struct FeatureWord {
  FeatureWord(std::string words, std::string_view code_class)
      : words(std::move(words)), of(parse_code_class(code_class)) {}

  std::string words;
  CodeClass of;  // 0 or 1, except for a quantity
};

std::vector<FeatureWord> list_subjects() {
  std::vector<FeatureWord> subjects = {
      {"instructions", "any"},
      {"integer instructions", "integer"},
      {"SIMD and FP instructions", "simd"},
      {"branches", "branch"},
      {"memory accesses", "load | store | atomic"},
      {"loads", "load"},
      {"stores", "store"},
      {"atomics", "atomic"},
      {"prefetches", "prefetch"},
      {"barriers", "barrier"},
      {"system instructions", "system"},
      {"integer loads", "load !vector"},
      {"integer stores", "store !vector"},
      {"vector loads", "load vector"},
      {"vector stores", "store vector"},
      {"structure loads", "load !single !pair"},
      {"structure stores", "store !single !pair"},
      {"exclusive accesses", "exclusive"},
      {"conditional branches", "b.cond | cbz | tbz"},
      {"indirect branches", "br | blr | ret"},
      {"calls", "bl | blr"},
      {"returns", "ret"},
      {"direct jumps", "b"},
      {"data barriers", "memory_barrier | sync_barrier"},
      {"integer moves", "move | move_immediate"},
      {"transfers to integer registers", "move_to_integer | convert_to_integer"},
      {"transfers to vector registers", "move_to_vector | insert_to_vector | convert_to_vector"},
  };
  for (std::size_t index = 1; index < kOperationCount; ++index) {
    const std::string_view operation = name_of(static_cast<Operation>(index));
    std::string words(operation);
    std::replace(words.begin(), words.end(), '_', '-');
    subjects.emplace_back(words + " instructions", operation);
  }
  return subjects;
}

const std::vector<FeatureWord>& feature_subjects() {
  static const std::vector<FeatureWord> subjects = list_subjects();
  return subjects;
}

const std::vector<FeatureWord>& feature_traits() {
  static const std::vector<FeatureWord> traits = {
      {"", "any"},
      {"with a condition code", "tests_condition"},
      {"that read the flags", "uses_flags"},
      {"that set the flags", "sets_flags"},
      {"with a register input", "inputs"},
      {"with a shifted or extended operand", "shifted"},
      {"with an immediate", "immediate"},
      {"with an accumulator", "accumulates"},
      {"of 128 bits", "bits_128"},
      {"with write-back", "writes_back"},
      {"with an index register", "indexed"},
      {"of a pair", "pair"},
      {"of one lane", "one_lane"},
      {"that replicate", "replicates"},
      {"that interleave", "interleaves"},
      {"with acquire", "acquires"},
      {"with release", "releases"},
      {"with a non-temporal hint", "non_temporal"},
  };
  return traits;
}

const std::vector<FeatureWord>& feature_quantities() {
  static const std::vector<FeatureWord> quantities = {
      {"", "any"},
      {"register inputs of", "inputs of any"},
      {"integer inputs of", "integer_inputs of any"},
      {"vector inputs of", "vector_inputs of any"},
      {"integer results of", "integer_results of any"},
      {"vector results of", "vector_results of any"},
      {"16-byte beats of", "beats of any"},
      {"registers moved by", "registers_moved of any"},
  };
  return quantities;
}

// The index and the value of each word that is not zero for the instruction.
std::vector<std::pair<std::uint8_t, float>> words_for(const Instruction& in,
                                                      std::span<const FeatureWord> words) {
  std::vector<std::pair<std::uint8_t, float>> found;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (const unsigned value = words[index].of(in); value != 0) found.emplace_back(index, value);
  }
  return found;
}

}  // namespace

std::string describe(Feature feature) {
  std::string words = feature_subjects()[feature.subject].words;
  if (feature.quantity != 0) words = feature_quantities()[feature.quantity].words + " " + words;
  if (feature.trait != 0) words += " " + feature_traits()[feature.trait].words;
  return words;
}

float complexity(Feature feature) {
  constexpr float kOfQuantity = 0.15F;
  constexpr float kOfTrait = 0.25F;
  // Each list runs from general to specific, so a tiny penalty by position breaks ties in favour of
  // the more general word.
  constexpr float kOfPlace = 0.0005F;
  return (feature.quantity != 0 ? kOfQuantity : 0) + (feature.trait != 0 ? kOfTrait : 0) +
         kOfPlace * static_cast<float>(feature.subject + feature.trait + feature.quantity);
}

CodeFeatures::CodeFeatures(std::span<const std::uint32_t> code) {
  std::map<std::uint32_t, float> copies;
  for (const std::uint32_t word : code) ++copies[word];
  instructions_.reserve(copies.size());
  for (const auto& [word, count] : copies) instructions_.emplace_back(decode(word), count);
}

float CodeFeatures::count(Feature feature) const {
  float total = 0;
  for (const auto& [in, copies] : instructions_) {
    if (feature_subjects()[feature.subject].of(in) == 0) continue;
    total += copies * static_cast<float>(feature_traits()[feature.trait].of(in) *
                                         feature_quantities()[feature.quantity].of(in));
  }
  return total;
}

std::map<Feature, float> CodeFeatures::all() const {
  std::map<Feature, float> totals;
  for (const auto& [in, copies] : instructions_) {
    const auto traits = words_for(in, feature_traits());
    const auto quantities = words_for(in, feature_quantities());
    for (const auto& subject : words_for(in, feature_subjects())) {
      for (const auto& trait : traits) {
        for (const auto& [quantity, value] : quantities) {
          totals[{subject.first, trait.first, quantity}] += copies * value;
        }
      }
    }
  }
  return totals;
}

}  // namespace m1pmu
