#include "model/selector.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "isa/encoding.h"

namespace m1pmu {
namespace {

struct TraitRow {
  std::string_view name;
  bool (*holds)(const Instruction&);
};

constexpr encoding::Pattern kVectorEor = "0.1 01110 00 1 ..... 00011 1";
constexpr encoding::Pattern kAesEncrypt = "01001110 00 10100 001.0 10";  // aese, aesmc
constexpr encoding::Pattern kAesDecrypt = "01001110 00 10100 001.1 10";  // aesd, aesimc

using In = const Instruction&;
// clang-format off
constexpr auto kTraits = std::to_array<TraitRow>({
    {"scalar",    [](In in) { return in.kind == Kind::Simd && !in.has_lanes; }},
    {"vector",    [](In in) { return in.memory ? in.memory->vector : in.has_lanes; }},
    {"w",         [](In in) { return in.kind == Kind::Integer && in.register_bits == 32; }},
    {"half",      [](In in) { return in.kind == Kind::Simd && in.element_bits == 16; }},
    {"single",    [](In in) { return in.kind == Kind::Simd && in.element_bits == 32; }},
    {"double",    [](In in) { return in.kind == Kind::Simd && in.element_bits == 64; }},
    {"q",         [](In in) { return in.register_bits == 128; }},
    {"element",   [](In in) { return in.by_element; }},
    {"immediate", [](In in) { return in.has_immediate; }},
    {"constant",  [](In in) { return in.operation == Operation::Move && in.reads.empty(); }},
    {"flags",     [](In in) { return in.writes.contains(Register::flags()); }},
    {"shifted",   [](In in) { return !in.memory && in.modifier == Modifier::Shift; }},
    {"extended",  [](In in) { return !in.memory && in.modifier == Modifier::Extend; }},
    {"eor",       [](In in) { return kVectorEor.matches(encoding::Word(in.word)); }},
    {"encrypt",   [](In in) { return kAesEncrypt.matches(encoding::Word(in.word)); }},
    {"decrypt",   [](In in) { return kAesDecrypt.matches(encoding::Word(in.word)); }},
    {"jump",      [](In in) { return in.branch == BranchKind::Jump; }},
    {"on_flags",  [](In in) { return in.branch == BranchKind::OnFlags; }},
    {"on_zero",   [](In in) { return in.branch == BranchKind::OnZero; }},
    {"on_bit",    [](In in) { return in.branch == BranchKind::OnBit; }},
    {"call",      [](In in) { return in.is_call(); }},
    {"indirect",  [](In in) { return in.is_indirect_branch(); }},
    {"acquire",   [](In in) { return in.memory && in.memory->acquire; }},
    {"release",   [](In in) { return in.memory && in.memory->release; }},
    {"pair",      [](In in) { return in.memory && in.memory->layout == Layout::Pair; }},
    {"exclusive", [](In in) { return in.memory && in.memory->exclusive; }},
});
// clang-format on

std::optional<UopClass> class_named(std::string_view name) {
  for (std::size_t index = 0; index < kUopClassCount; ++index) {
    if (name_of(static_cast<UopClass>(index)) == name) return static_cast<UopClass>(index);
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(UopClass uop_class) {
  return uop_class == UopClass::EnterInteger ? "enter_integer"
                                             : name_of(static_cast<Operation>(uop_class));
}

Traits traits_of(const Instruction& instruction) {
  Traits traits = 0;
  for (std::size_t bit = 0; bit < kTraits.size(); ++bit) {
    if (kTraits.at(bit).holds(instruction)) traits |= Traits{1} << bit;
  }
  return traits;
}

std::vector<std::string> trait_names() {
  std::vector<std::string> names;
  names.reserve(kTraits.size());
  for (const TraitRow& trait : kTraits) names.emplace_back(trait.name);
  return names;
}

Selector selector_of(const Instruction& instruction) {
  return {class_of(instruction.operation), traits_of(instruction)};
}

std::string to_string(const Selector& selector) {
  std::string text(name_of(selector.uop_class));
  for (std::size_t bit = 0; bit < kTraits.size(); ++bit) {
    if ((selector.traits >> bit & 1) != 0) text.append(":").append(kTraits.at(bit).name);
  }
  return text;
}

std::optional<Selector> parse_selector(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ':');
  const std::optional<UopClass> uop_class = class_named(words.front());
  if (!uop_class) return std::nullopt;
  Selector selector{*uop_class};
  for (const std::string_view word : std::span(words).subspan(1)) {
    const auto* const trait = std::ranges::find(kTraits, word, &TraitRow::name);
    if (trait == kTraits.end()) return std::nullopt;
    selector.traits |= Traits{1} << (trait - kTraits.begin());
  }
  return selector;
}

}  // namespace m1pmu
