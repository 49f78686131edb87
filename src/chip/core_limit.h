#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "chip/unit.h"

namespace m1pmu {

// What can keep code from running faster. The pipes come first, in the order of ExecutionUnit.
enum class CoreLimit : std::uint8_t {
  IntegerPipes,
  LoadPipes,
  StorePipes,
  SimdPipes,
  Chain,        // the latencies of instructions that wait for each other
  Width,        // the uops that are mapped in a cycle
  FrontEnd,     // taken branches, and misses of L1I and its TLB
  Mispredicts,  // mispredicted branches, and other flushes after wrong speculation
  Memory,       // misses of L1D and its TLB, and the bandwidth behind them
};

// The names that a recording stores.
inline constexpr std::array<std::string_view, 9> kCoreLimitNames = {
    "integer-pipes", "load-pipes", "store-pipes", "simd-pipes", "chain",
    "width",         "front-end",  "mispredicts", "memory"};

constexpr std::string_view to_string(CoreLimit limit) {
  return kCoreLimitNames.at(static_cast<std::size_t>(limit));
}

inline std::vector<CoreLimit> all_core_limits() {
  std::vector<CoreLimit> limits;
  while (limits.size() < kCoreLimitNames.size())
    limits.push_back(static_cast<CoreLimit>(limits.size()));
  return limits;
}

constexpr CoreLimit pipes_of(ExecutionUnit unit) { return static_cast<CoreLimit>(unit); }

// Nothing unless the limit is a unit's pipes.
constexpr std::optional<ExecutionUnit> unit_of(CoreLimit limit) {
  if (limit > CoreLimit::SimdPipes) return std::nullopt;
  return static_cast<ExecutionUnit>(limit);
}

class CoreLimits {
 public:
  CoreLimits() = default;
  explicit CoreLimits(std::span<const CoreLimit> limits) {
    for (const CoreLimit limit : limits) insert(limit);
  }

  void insert(CoreLimit limit) { bits_ |= 1U << static_cast<unsigned>(limit); }
  [[nodiscard]] bool has(CoreLimit limit) const {
    return (bits_ >> static_cast<unsigned>(limit) & 1) != 0;
  }
  [[nodiscard]] bool empty() const { return bits_ == 0; }

 private:
  unsigned bits_ = 0;
};

}  // namespace m1pmu
