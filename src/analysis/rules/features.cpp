#include "analysis/rules/features.h"

#include <algorithm>
#include <functional>

// The vocabulary of rules. Each word names one thing in the A64 architecture, and is read from an
// instruction's encoding. Do not add a word to make one event's rule fit: the word would then hold
// the answer, and the rule would say nothing. What a short rule misses is listed as an exception.
namespace m1pmu {
namespace {

using In = const Instruction&;
using Access = const MemoryAccess&;
using Holds = std::function<bool(In)>;

struct FeatureWord {
  std::string words;
  std::function<unsigned(In)> of;  // 0 or 1, except for a quantity
};

template <typename... Kinds>
Holds of_kind(Kinds... kinds) {
  return [=](In in) { return ((in.kind == kinds) || ...); };
}

template <typename... Operations>
Holds doing(Operations... operations) {
  return [=](In in) { return ((in.operation == operations) || ...); };
}

Holds accessing(bool (*test)(Access)) {
  return [=](In in) { return in.memory && test(*in.memory); };
}

Holds accessing(Kind kind, bool (*test)(Access)) {
  return [=](In in) { return in.kind == kind && in.memory && test(*in.memory); };
}

bool is_vector_access(Access access) { return access.vector; }
bool is_integer_access(Access access) { return !access.vector; }
// ld1 to ld4 and st1 to st4.
bool is_structure_access(Access access) {
  return access.layout != Layout::Single && access.layout != Layout::Pair;
}

std::vector<FeatureWord> list_subjects() {
  using enum Operation;
  std::vector<FeatureWord> subjects = {
      {"instructions", [](In) { return true; }},
      {"integer instructions", of_kind(Kind::Integer)},
      {"SIMD and FP instructions", of_kind(Kind::Simd)},
      {"branches", of_kind(Kind::Branch)},
      {"memory accesses", of_kind(Kind::Load, Kind::Store, Kind::Atomic)},
      {"loads", of_kind(Kind::Load)},
      {"stores", of_kind(Kind::Store)},
      {"atomics", of_kind(Kind::Atomic)},
      {"prefetches", of_kind(Kind::Prefetch)},
      {"barriers", of_kind(Kind::Barrier)},
      {"system instructions", of_kind(Kind::System)},
      {"integer loads", accessing(Kind::Load, is_integer_access)},
      {"integer stores", accessing(Kind::Store, is_integer_access)},
      {"vector loads", accessing(Kind::Load, is_vector_access)},
      {"vector stores", accessing(Kind::Store, is_vector_access)},
      {"structure loads", accessing(Kind::Load, is_structure_access)},
      {"structure stores", accessing(Kind::Store, is_structure_access)},
      {"exclusive accesses", accessing([](Access a) { return a.exclusive; })},
      {"conditional branches", [](In in) { return in.is_conditional_branch(); }},
      {"indirect branches", [](In in) { return in.is_indirect_branch(); }},
      {"calls", [](In in) { return in.is_call(); }},
      {"returns", [](In in) { return in.branch == BranchKind::Return; }},
      {"direct jumps", [](In in) { return in.branch == BranchKind::Jump; }},
      {"data barriers", doing(MemoryBarrier, SyncBarrier)},
      {"integer moves", doing(Move, MoveImmediate)},
      {"transfers to integer registers", doing(MoveToInteger, ConvertToInteger)},
      {"transfers to vector registers", doing(MoveToVector, InsertToVector, ConvertToVector)},
  };
  for (std::size_t index = 1; index < kOperationCount; ++index) {
    const auto operation = static_cast<Operation>(index);
    std::string words(name_of(operation));
    std::replace(words.begin(), words.end(), '_', '-');
    subjects.push_back({words + " instructions", doing(operation)});
  }
  return subjects;
}

const std::vector<FeatureWord>& feature_subjects() {
  static const std::vector<FeatureWord> subjects = list_subjects();
  return subjects;
}

const std::vector<FeatureWord>& feature_traits() {
  static const auto reads_flags = [](In in) { return in.reads.contains(Register::flags()); };
  static const std::vector<FeatureWord> traits = {
      {"", [](In) { return true; }},
      {"with a condition code", [](In in) { return in.condition && reads_flags(in); }},
      {"that read the flags", reads_flags},
      {"that set the flags", [](In in) { return in.writes.contains(Register::flags()); }},
      {"with a register input", [](In in) { return !in.reads.empty(); }},
      {"with a shifted or extended operand", [](In in) { return in.modifier != Modifier::None; }},
      {"with an immediate", [](In in) { return in.has_immediate; }},
      {"with an accumulator", [](In in) { return in.accumulator.has_value(); }},
      {"of 128 bits", [](In in) { return in.register_bits == 128; }},
      {"with write-back", accessing([](Access a) { return a.writes_back(); })},
      {"with an index register", accessing([](Access a) { return a.index.has_value(); })},
      {"of a pair", accessing([](Access a) { return a.layout == Layout::Pair; })},
      {"of one lane", accessing([](Access a) { return a.layout == Layout::Lane; })},
      {"that replicate", accessing([](Access a) { return a.layout == Layout::Replicate; })},
      {"that interleave", accessing([](Access a) { return a.interleave > 1; })},
      {"with acquire", accessing([](Access a) { return a.acquire; })},
      {"with release", accessing([](Access a) { return a.release; })},
      {"with a non-temporal hint", accessing([](Access a) { return a.non_temporal; })},
  };
  return traits;
}

const std::vector<FeatureWord>& feature_quantities() {
  constexpr unsigned kBeatBytes = 16;
  static const std::vector<FeatureWord> quantities = {
      {"", [](In) { return 1U; }},
      {"register inputs of", [](In in) { return static_cast<unsigned>(in.reads.size()); }},
      {"integer inputs of", [](In in) { return in.reads.count(RegisterFile::Integer); }},
      {"vector inputs of", [](In in) { return in.reads.count(RegisterFile::Vector); }},
      {"integer results of", [](In in) { return in.writes.count(RegisterFile::Integer); }},
      {"vector results of", [](In in) { return in.writes.count(RegisterFile::Vector); }},
      {"16-byte beats of",
       [](In in) { return in.memory ? (in.memory->bytes + kBeatBytes - 1) / kBeatBytes : 0U; }},
      {"registers moved by", [](In in) { return in.memory ? in.memory->registers : 0U; }},
  };
  return quantities;
}

// The index and the value of each word that is not zero for the instruction.
std::vector<std::pair<std::uint8_t, float>> words_for(In in, std::span<const FeatureWord> words) {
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
  // Each list runs from the general to the particular, which settles ties.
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
