#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace m1pmu {

// M5 Pro and Max have "M" cores, here Middle, in place of efficiency cores.
enum class CoreType { Performance, Efficiency, Middle };
inline constexpr std::array kCoreTypes = {CoreType::Performance, CoreType::Efficiency,
                                          CoreType::Middle};

// "performance", "efficiency" or "middle". Its first letter is the value of --core.
std::string_view to_string(CoreType type);

// One generation of the PMU.
struct Chip {
  std::string_view name;  // "m1" to "m5", or "unknown"
  int counter_bits;
  int overflow_bit;
  int selector_bits;
  // In the order of CoreType: "firestorm", or "m4-p" where no name is published.
  std::array<std::string_view, kCoreTypes.size()> cores;
  // The compiler's -march for everything that its cores can run outside SME's streaming mode.
  std::string_view architecture;

  // For a sentence: "m1", or "an unknown chip".
  std::string_view phrase() const;
  // Throws Usage if the chip has no core of that type.
  std::string_view core_name(CoreType type) const;
  std::optional<CoreType> type_of_core(std::string_view core) const;
  // Compares only the names, since a backend holds a copy with the widths that it measured.
  bool operator==(const Chip& other) const { return name == other.name; }
};

std::span<const Chip> known_chips();
// Any other name gives unknown_chip().
const Chip& find_chip(std::string_view name);
// Stands for any Apple chip that is not in the tables. It has no event names.
const Chip& unknown_chip();

// Whether mainline Linux has a perf driver for the chip.
bool has_linux_driver(const Chip& chip);

// The name that Linux's driver gives to the PMU of such a core, on the generation's base chip. For
// M3 and later that is the driver that was posted to the kernel's mailing list. Empty if the base
// chip has no such core, or no driver is known.
std::string usual_pmu_name(const Chip& chip, CoreType core);
// The chip whose die has this name in a PMU's name, such as "donan". Any other word gives
// unknown_chip().
const Chip& chip_of_die(std::string_view die);

// The type of the core that a recording names.
std::optional<CoreType> core_type_of(std::string_view core_name);

struct Part {
  const Chip* chip;
  CoreType core;
};

std::uint64_t midr_part(std::uint64_t midr);
bool is_apple_midr(std::uint64_t midr);
// The chip and the type of core of a MIDR. Returns nothing if its part number is not in the table.
std::optional<Part> identify_part(std::uint64_t midr);

}  // namespace m1pmu
