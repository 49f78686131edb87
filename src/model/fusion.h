// How a model names the instructions that fuse with one: `fuses=branch:on_flags,multiply/any`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/selector.h"

namespace m1pmu {

// How the second of two instructions depends on the first, from the tightest to the loosest.
enum class Dependence : std::uint8_t {
  Consumes,  // it reads the first's flags, or its result and writes no other register
  Reads,     // it reads the result, and writes another register
  Any,
};

Dependence link_of(const Instruction& first, const Instruction& second);

struct Follower {
  Selector selector;
  Dependence link = Dependence::Consumes;  // the loosest dependence with which it still fuses

  [[nodiscard]] bool matches(const Selector& second, Dependence seen) const {
    return selector.matches(second) && seen <= link;
  }
  bool operator==(const Follower&) const = default;
};

// "none" stands for an empty list.
std::string to_string(const std::vector<Follower>& followers);
std::optional<std::vector<Follower>> parse_followers(std::string_view text);

}  // namespace m1pmu
