// Widths and part numbers: Apple's XNU 11417 (pexpert/pexpert/arm64/H13.h to H16.h,
// osfmk/arm/cpuid.h), Asahi Linux's m1n1 (src/midr.h) and Linux 6.12.
#include "chip/chip.h"

#include <array>

#include "base/text.h"

namespace m1pmu {
namespace {

constexpr auto kChips = std::to_array<Chip>({
    {"m1", 48, 47, 8, "firestorm", "icestorm"},
    {"m2", 64, 63, 8, "avalanche", "blizzard"},
    {"m3", 64, 63, 16, "everest", "sawtooth"},
    {"m4", 64, 63, 16, "m4-p", "m4-e"},
});

// A part that no table holds is most likely newer than they are.
constexpr Chip kUnknownChip = {"unknown", 64, 63, 16, "unknown-p", "unknown-e"};

struct PartRow {
  std::string_view chip;
  std::uint64_t efficiency;
  std::uint64_t performance;
};

// Base, Pro, and Max or Ultra. The numbers between them belong to phones, with other PMUs.
constexpr auto kParts = std::to_array<PartRow>({
    {"m1", 0x022, 0x023},
    {"m1", 0x024, 0x025},
    {"m1", 0x028, 0x029},
    {"m2", 0x032, 0x033},
    {"m2", 0x034, 0x035},
    {"m2", 0x038, 0x039},
    {"m3", 0x042, 0x043},
    {"m3", 0x044, 0x045},
    {"m3", 0x048, 0x049},
    {"m4", 0x052, 0x053},
    {"m4", 0x054, 0x055},
    {"m4", 0x058, 0x059},
});

constexpr std::uint64_t kAppleImplementer = 0x61;

std::uint64_t midr_implementer(std::uint64_t midr) { return midr >> 24 & 0xff; }
std::uint64_t midr_part(std::uint64_t midr) { return midr >> 4 & 0xfff; }

std::optional<CoreType> core_type_on(const Chip& chip, std::string_view core_name) {
  if (core_name == chip.performance_core) return CoreType::Performance;
  if (core_name == chip.efficiency_core) return CoreType::Efficiency;
  return std::nullopt;
}

}  // namespace

std::span<const Chip> known_chips() { return kChips; }

const Chip& find_chip(std::string_view name) {
  const std::string wanted = to_lower(name);
  for (const Chip& chip : kChips) {
    if (chip.name == wanted) return chip;
  }
  return kUnknownChip;
}

const Chip& unknown_chip() { return kUnknownChip; }

bool has_linux_driver(const Chip& chip) { return chip.name == "m1" || chip.name == "m2"; }

std::optional<CoreType> core_type_of(std::string_view core_name) {
  for (const Chip& chip : kChips) {
    if (const std::optional<CoreType> type = core_type_on(chip, core_name)) return type;
  }
  return core_type_on(kUnknownChip, core_name);
}

bool is_apple_midr(std::uint64_t midr) { return midr_implementer(midr) == kAppleImplementer; }

std::optional<Part> identify_part(std::uint64_t midr) {
  if (!is_apple_midr(midr)) return std::nullopt;
  for (const PartRow& row : kParts) {
    const Chip* chip = &find_chip(row.chip);
    if (midr_part(midr) == row.efficiency) return Part{chip, CoreType::Efficiency};
    if (midr_part(midr) == row.performance) return Part{chip, CoreType::Performance};
  }
  return std::nullopt;
}

}  // namespace m1pmu
