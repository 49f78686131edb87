#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace m1pmu {

enum class CoreType { Performance, Efficiency };

// One generation of the PMU.
struct Chip {
  std::string_view name;  // "m1" to "m4", or "unknown"
  int counter_bits;
  int overflow_bit;
  int selector_bits;
  std::string_view performance_core;  // "firestorm"; where none is published, "m4-p"
  std::string_view efficiency_core;

  std::string_view core_name(CoreType type) const {
    return type == CoreType::Performance ? performance_core : efficiency_core;
  }
};

std::span<const Chip> known_chips();
// Any other name gives unknown_chip().
const Chip& find_chip(std::string_view name);
// A part that is in no table. It has no event names.
const Chip& unknown_chip();

// Whether mainline Linux has a perf driver for the chip.
bool has_linux_driver(const Chip& chip);

// The type of the core that a recording names.
std::optional<CoreType> core_type_of(std::string_view core_name);

struct Part {
  const Chip* chip;
  CoreType core;
};

bool is_apple_midr(std::uint64_t midr);
// Nothing for a part that is in no table.
std::optional<Part> identify_part(std::uint64_t midr);

}  // namespace m1pmu
