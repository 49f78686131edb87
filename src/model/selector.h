// How a model names the instructions that a cost is for: `float_divide:double:q`.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/instruction.h"

namespace m1pmu {

// Each Operation is a class. The others are uops that occur only as part of an instruction.
enum class UopClass : std::uint8_t { EnterInteger = kOperationCount };
inline constexpr std::size_t kUopClassCount = kOperationCount + 1;

constexpr UopClass class_of(Operation operation) { return static_cast<UopClass>(operation); }
std::string_view name_of(UopClass uop_class);

// A bit for each thing that can set an instruction apart from others of its class.
using Traits = std::uint32_t;

Traits traits_of(const Instruction& instruction);
// In the order of their bits.
std::vector<std::string> trait_names();

// Matches the instructions of a class that have all of these traits. If two selectors match, the
// greater one by operator<=> decides: the one with the later trait in trait_names(). A narrower
// selector is always greater than a wider one.
struct Selector {
  UopClass uop_class{};
  Traits traits = 0;

  [[nodiscard]] bool matches(const Selector& instruction) const {
    return uop_class == instruction.uop_class && (traits & ~instruction.traits) == 0;
  }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the comparison with 0.
  auto operator<=>(const Selector&) const = default;
};

// The narrowest selector that matches it.
Selector selector_of(const Instruction& instruction);

std::string to_string(const Selector& selector);
std::optional<Selector> parse_selector(std::string_view text);

}  // namespace m1pmu
