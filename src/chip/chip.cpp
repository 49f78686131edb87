// Widths and part numbers: Apple's XNU 11417 (pexpert/pexpert/arm64/H13.h to H16.h,
// osfmk/arm/cpuid.h), Asahi Linux's m1n1 (src/midr.h) and Linux 6.12. M5 is taken to have
// M4's registers, as it does in the driver that was posted to Linux in November 2026.
#include "chip/chip.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// These follow LLVM's apple-m1 and apple-m2. M2 adds BF16 and I8MM. Each extension is spelt out,
// since compilers differ in which ones a version implies.
constexpr std::string_view kM1Architecture = "armv8.5-a+crypto+sha3+fp16+fp16fml+dotprod+nosm4";
constexpr std::string_view kM2Architecture = "armv8.6-a+crypto+sha3+fp16+fp16fml+dotprod+nosm4";

constexpr auto kChips = std::to_array<Chip>({
    {"m1", 48, 47, 8, {"firestorm", "icestorm"}, kM1Architecture},
    {"m2", 64, 63, 8, {"avalanche", "blizzard"}, kM2Architecture},
    {"m3", 64, 63, 16, {"everest", "sawtooth"}, kM2Architecture},
    {"m4", 64, 63, 16, {"m4-p", "m4-e"}, kM2Architecture},
    {"m5", 64, 63, 16, {"m5-p", "m5-e", "m5-m"}, kM2Architecture},
});

// An unknown chip is most likely newer than the known ones, so it gets their latest widths. It gets
// M1's -march, since only what every Apple core has is sure to run on it.
constexpr Chip kUnknownChip = {"unknown",      64, 63, 16, {"unknown-p", "unknown-e", "unknown-m"},
                               kM1Architecture};

struct PartRow {
  std::string_view chip;
  std::uint64_t smaller;
  std::uint64_t performance;
  CoreType smaller_type = CoreType::Efficiency;
};

// The MIDR part numbers of each generation's base, Pro, and Max or Ultra chips. The numbers in
// between belong to phones, which have other PMUs.
// clang-format off
constexpr auto kParts = std::to_array<PartRow>({
    {"m1", 0x022, 0x023}, {"m1", 0x024, 0x025}, {"m1", 0x028, 0x029},
    {"m2", 0x032, 0x033}, {"m2", 0x034, 0x035}, {"m2", 0x038, 0x039},
    {"m3", 0x042, 0x043}, {"m3", 0x044, 0x045}, {"m3", 0x048, 0x049},
    {"m4", 0x052, 0x053}, {"m4", 0x054, 0x055}, {"m4", 0x058, 0x059},
    {"m4", 0x060, 0x061},  // the MacBook Neo's A18 Pro, which has M4's PMU
    {"m5", 0x062, 0x063},
    {"m5", 0x064, 0x065, CoreType::Middle}, {"m5", 0x068, 0x069, CoreType::Middle},
});
// clang-format on

// From M4 on, the driver that was posted to Linux names a PMU after its die: apple_donan_p_pmu.
// Each chip's base die comes first.
struct DieRow {
  std::string_view die;
  std::string_view chip;
};
constexpr auto kDies =
    std::to_array<DieRow>({{"donan", "m4"}, {"brava", "m4"}, {"hidra", "m5"}, {"sotra", "m5"}});

constexpr std::uint64_t kAppleImplementer = 0x61;

std::uint64_t midr_implementer(std::uint64_t midr) { return midr >> 24 & 0xff; }

}  // namespace

std::string_view to_string(CoreType type) {
  constexpr std::array<std::string_view, 3> kNames = {"performance", "efficiency", "middle"};
  return kNames.at(static_cast<std::size_t>(type));
}

std::string_view Chip::phrase() const { return *this == kUnknownChip ? "an unknown chip" : name; }

std::string_view Chip::core_name(CoreType type) const {
  const std::string_view core = cores.at(static_cast<std::size_t>(type));
  if (!core.empty()) return core;
  throw Error(ErrorKind::Usage,
              fmt::format("chip {} has no {} cores. Use --core p or e", name, to_string(type)));
}

std::optional<CoreType> Chip::type_of_core(std::string_view core) const {
  for (const CoreType type : kCoreTypes) {
    if (!core.empty() && core == cores.at(static_cast<std::size_t>(type))) return type;
  }
  return std::nullopt;
}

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

const Chip& chip_of_die(std::string_view die) {
  const auto* const row = std::ranges::find(kDies, die, &DieRow::die);
  return row == kDies.end() ? kUnknownChip : find_chip(row->chip);
}

std::string usual_pmu_name(const Chip& chip, CoreType core) {
  if (chip == kUnknownChip || core == CoreType::Middle) return {};
  for (const DieRow& row : kDies) {
    if (row.chip != chip.name) continue;
    return fmt::format("apple_{}_{}_pmu", row.die, to_string(core).front());
  }
  return fmt::format("apple_{}_pmu", chip.core_name(core));
}

std::optional<CoreType> core_type_of(std::string_view core_name) {
  for (const Chip& chip : kChips) {
    if (const std::optional<CoreType> type = chip.type_of_core(core_name)) return type;
  }
  return kUnknownChip.type_of_core(core_name);
}

std::uint64_t midr_part(std::uint64_t midr) { return midr >> 4 & 0xfff; }

bool is_apple_midr(std::uint64_t midr) { return midr_implementer(midr) == kAppleImplementer; }

std::optional<Part> identify_part(std::uint64_t midr) {
  if (!is_apple_midr(midr)) return std::nullopt;
  for (const PartRow& row : kParts) {
    const Chip* chip = &find_chip(row.chip);
    if (midr_part(midr) == row.smaller) return Part{chip, row.smaller_type};
    if (midr_part(midr) == row.performance) return Part{chip, CoreType::Performance};
  }
  return std::nullopt;
}

}  // namespace m1pmu
