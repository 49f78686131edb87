#include "analysis/classes/code_class.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"

// Each word names one thing in the A64 architecture, and is read from an instruction's encoding.
// parse_code_class() combines them.
namespace m1pmu {
namespace {

using ClassWords = std::map<std::string, CodeClass, std::less<>>;

CodeClass of_access(unsigned (*value)(const MemoryAccess&)) {
  return [=](const Instruction& in) { return in.memory ? value(*in.memory) : 0; };
}

CodeClass of_branch(BranchKind kind) {
  return [=](const Instruction& in) { return in.branch == kind; };
}

ClassWords list_class_words() {
  using I = const Instruction&;
  using M = const MemoryAccess&;
  constexpr unsigned kBeat = 16;
  ClassWords words = {
      {"b", of_branch(BranchKind::Jump)},
      {"bl", of_branch(BranchKind::Call)},
      {"b.cond", of_branch(BranchKind::OnFlags)},
      {"cbz", of_branch(BranchKind::OnZero)},
      {"tbz", of_branch(BranchKind::OnBit)},
      {"br", of_branch(BranchKind::IndirectJump)},
      {"blr", of_branch(BranchKind::IndirectCall)},
      {"ret", of_branch(BranchKind::Return)},
      {"any", [](I) { return true; }},
      {"shifted", [](I in) { return in.modifier != Modifier::None; }},
      {"immediate", [](I in) { return in.has_immediate; }},
      {"accumulates", [](I in) { return in.accumulator.has_value(); }},
      {"lanes", [](I in) { return in.has_lanes; }},
      {"bits_64", [](I in) { return in.register_bits == 64; }},
      {"bits_128", [](I in) { return in.register_bits == 128; }},
      {"authenticates", [](I in) { return in.authenticates; }},
      {"tests_condition",
       [](I in) { return in.condition && in.reads.contains(Register::flags()); }},
      {"uses_flags", [](I in) { return in.reads.contains(Register::flags()); }},
      {"sets_flags", [](I in) { return in.writes.contains(Register::flags()); }},
      {"vector", of_access([](M m) -> unsigned { return m.vector; })},
      {"single", of_access([](M m) -> unsigned { return m.layout == Layout::Single; })},
      {"pair", of_access([](M m) -> unsigned { return m.layout == Layout::Pair; })},
      {"one_lane", of_access([](M m) -> unsigned { return m.layout == Layout::Lane; })},
      {"replicates", of_access([](M m) -> unsigned { return m.layout == Layout::Replicate; })},
      {"interleaves", of_access([](M m) -> unsigned { return m.interleave > 1; })},
      {"exclusive", of_access([](M m) -> unsigned { return m.exclusive; })},
      {"acquires", of_access([](M m) -> unsigned { return m.acquire; })},
      {"releases", of_access([](M m) -> unsigned { return m.release; })},
      {"ordered", of_access([](M m) -> unsigned { return m.acquire || m.release; })},
      {"non_temporal", of_access([](M m) -> unsigned { return m.non_temporal; })},
      {"writes_back", of_access([](M m) -> unsigned { return m.writes_back(); })},
      {"indexed", of_access([](M m) -> unsigned { return m.index.has_value(); })},
      {"literal", of_access([](M m) -> unsigned { return m.addressing == Addressing::Literal; })},
      {"one_beat", of_access([](M m) -> unsigned { return m.bytes == kBeat; })},
      // These words are quantities, and can be more than 1 for one instruction.
      {"inputs", [](I in) { return static_cast<unsigned>(in.reads.size()); }},
      {"integer_inputs", [](I in) { return in.reads.count(RegisterFile::Integer); }},
      {"vector_inputs", [](I in) { return in.reads.count(RegisterFile::Vector); }},
      {"integer_results", [](I in) { return in.writes.count(RegisterFile::Integer); }},
      {"vector_results", [](I in) { return in.writes.count(RegisterFile::Vector); }},
      {"beats", of_access([](M m) -> unsigned { return (m.bytes + kBeat - 1) / kBeat; })},
      {"registers_moved", of_access([](M m) -> unsigned { return m.registers; })},
  };
  for (std::size_t index = 1; index < kKindCount; ++index) {
    const auto kind = static_cast<Kind>(index);
    words.emplace(name_of(kind), [=](I in) { return in.kind == kind; });
  }
  // Where a kind and an operation share a name, as "load" does, they are the same instructions.
  for (std::size_t index = 1; index < kOperationCount; ++index) {
    const auto operation = static_cast<Operation>(index);
    words.emplace(name_of(operation), [=](I in) { return in.operation == operation; });
  }
  return words;
}

const CodeClass& class_word(std::string_view word) {
  static const ClassWords words = list_class_words();
  if (const auto found = words.find(word); found != words.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(words.size());
  for (const auto& each : words) known.push_back(each.first);
  throw Error(ErrorKind::Syntax,
              fmt::format("{} is not a kind, operation or trait of instructions.{}", quote(word),
                          did_you_mean(word, known)));
}

struct ClassTrait {
  const CodeClass* word;
  bool wanted;
};

}  // namespace

CodeClass parse_code_class(std::string_view text) {
  constexpr std::string_view kOf = " of ";
  const CodeClass* weight = nullptr;
  if (const std::size_t at = text.find(kOf); at != std::string_view::npos) {
    weight = &class_word(trim(text.substr(0, at)));
    text.remove_prefix(at + kOf.size());
  }
  std::vector<std::vector<ClassTrait>> alternatives;
  for (const std::string_view alternative : split(text, '|')) {
    std::vector<ClassTrait>& traits = alternatives.emplace_back();
    for (const std::string_view word : split_words(alternative)) {
      const bool wanted = !word.starts_with('!');
      traits.push_back({&class_word(word.substr(wanted ? 0 : 1)), wanted});
    }
    if (traits.empty()) throw Error(ErrorKind::Syntax, "a class needs a word on each side of '|'");
  }
  return [=](const Instruction& in) -> unsigned {
    const auto fits = [&](const ClassTrait& trait) {
      return ((*trait.word)(in) != 0) == trait.wanted;
    };
    for (const std::vector<ClassTrait>& traits : alternatives) {
      if (std::all_of(traits.begin(), traits.end(), fits)) return weight ? (*weight)(in) : 1;
    }
    return 0;
  };
}

}  // namespace m1pmu
