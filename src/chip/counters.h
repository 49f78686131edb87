#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// What a selector register holds to choose an event. Id 0 selects nothing.
struct EventId {
  std::uint16_t value = 0;

  explicit operator bool() const { return value != 0; }
  auto operator<=>(const EventId&) const = default;
};

// "0x02", "0x5b3"
std::string to_string(EventId id);
// "0xbf" or perf's "rbf", in any letter case. Nothing if it is neither, or wider than 16 bits.
std::optional<EventId> parse_event_id(std::string_view text);
// The same spellings at any width, so that a caller can say that one is too wide.
std::optional<std::uint64_t> parse_raw_event(std::string_view text);

// The n of PMCn.
using Counter = int;
inline constexpr Counter kCycleCounter = 0;
inline constexpr Counter kInstructionCounter = 1;
inline constexpr Counter kFirstProgrammable = 2;
inline constexpr Counter kCounterCount = 10;

// A set of counters, in which bit n stands for PMCn.
struct CounterMask {
  std::uint16_t bits = 0;

  static constexpr CounterMask of(Counter counter) {
    return {static_cast<std::uint16_t>(1U << counter)};
  }
  constexpr bool has(Counter counter) const { return (bits >> counter & 1) != 0; }
  constexpr bool empty() const { return bits == 0; }
  constexpr int size() const { return std::popcount(bits); }
  constexpr CounterMask operator|(CounterMask other) const {
    return {static_cast<std::uint16_t>(bits | other.bits)};
  }
  constexpr CounterMask operator&(CounterMask other) const {
    return {static_cast<std::uint16_t>(bits & other.bits)};
  }
  constexpr bool within(CounterMask other) const { return (bits & ~other.bits) == 0; }
  std::vector<Counter> list() const;
  auto operator<=>(const CounterMask&) const = default;
};

inline constexpr CounterMask kProgrammableCounters{0x3fc};

// "5-7", "2,4,6"
std::string to_string(CounterMask mask);
std::optional<CounterMask> parse_counter_list(std::string_view text);

// The event of each counter in one run. The entries of the two fixed counters stay empty.
using Selection = std::array<EventId, kCounterCount>;

}  // namespace m1pmu
