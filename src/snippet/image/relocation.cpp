#include "snippet/image/relocation.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

enum class RelocationValue { Absolute, Relative, RelativePage, InPage };

// The value is shifted right by `scale`, and `bits` of it are put at bit `position`.
struct RelocationRule {
  std::uint32_t type;
  RelocationValue value;
  unsigned scale;
  unsigned bits;
  unsigned position;
  bool truncates = false;
};

// From Arm's "ELF for the Arm 64-bit Architecture".
constexpr auto kRelocationRules = std::to_array<RelocationRule>({
    {R_AARCH64_ABS64, RelocationValue::Absolute, 0, 64, 0, true},
    {R_AARCH64_ABS32, RelocationValue::Absolute, 0, 32, 0},
    {R_AARCH64_PREL64, RelocationValue::Relative, 0, 64, 0, true},
    {R_AARCH64_PREL32, RelocationValue::Relative, 0, 32, 0},
    {R_AARCH64_MOVW_UABS_G0_NC, RelocationValue::Absolute, 0, 16, 5, true},
    {R_AARCH64_MOVW_UABS_G1_NC, RelocationValue::Absolute, 16, 16, 5, true},
    {R_AARCH64_MOVW_UABS_G2_NC, RelocationValue::Absolute, 32, 16, 5, true},
    {R_AARCH64_MOVW_UABS_G2, RelocationValue::Absolute, 32, 16, 5, true},
    {R_AARCH64_MOVW_UABS_G3, RelocationValue::Absolute, 48, 16, 5, true},
    {R_AARCH64_LD_PREL_LO19, RelocationValue::Relative, 2, 19, 5},
    {R_AARCH64_ADR_PREL_LO21, RelocationValue::Relative, 0, 21, 5},
    {R_AARCH64_ADR_PREL_PG_HI21, RelocationValue::RelativePage, 12, 21, 5},
    {R_AARCH64_ADR_PREL_PG_HI21_NC, RelocationValue::RelativePage, 12, 21, 5, true},
    {R_AARCH64_ADD_ABS_LO12_NC, RelocationValue::InPage, 0, 12, 10},
    {R_AARCH64_LDST8_ABS_LO12_NC, RelocationValue::InPage, 0, 12, 10},
    {R_AARCH64_LDST16_ABS_LO12_NC, RelocationValue::InPage, 1, 12, 10},
    {R_AARCH64_LDST32_ABS_LO12_NC, RelocationValue::InPage, 2, 12, 10},
    {R_AARCH64_LDST64_ABS_LO12_NC, RelocationValue::InPage, 3, 12, 10},
    {R_AARCH64_LDST128_ABS_LO12_NC, RelocationValue::InPage, 4, 12, 10},
    {R_AARCH64_TSTBR14, RelocationValue::Relative, 2, 14, 5},
    {R_AARCH64_CONDBR19, RelocationValue::Relative, 2, 19, 5},
    {R_AARCH64_JUMP26, RelocationValue::Relative, 2, 26, 0},
    {R_AARCH64_CALL26, RelocationValue::Relative, 2, 26, 0},
});

std::int64_t relocation_value(RelocationValue kind, Address place, Address target) {
  constexpr Address kInPage = 0xfff;
  switch (kind) {
    case RelocationValue::Absolute:
      return static_cast<std::int64_t>(target);
    case RelocationValue::Relative:
      return static_cast<std::int64_t>(target - place);
    case RelocationValue::InPage:
      return static_cast<std::int64_t>(target & kInPage);
    default:
      return static_cast<std::int64_t>((target & ~kInPage) - (place & ~kInPage));
  }
}

void check_reach(const RelocationRule& rule, std::int64_t value) {
  if (rule.truncates) return;
  if (value % (std::int64_t{1} << rule.scale) != 0) {
    throw Error(ErrorKind::Assembly,
                fmt::format("the label must be aligned to {0} bytes; put '.balign {0}' before it",
                            1 << rule.scale));
  }
  const std::int64_t reach = std::int64_t{1} << (rule.bits + rule.scale - 1);
  if (rule.value == RelocationValue::InPage || (value >= -reach && value < reach)) return;
  throw Error(ErrorKind::Assembly,
              fmt::format("the label is out of this line's reach of {}; use adrp with :lo12:, or "
                          "unroll less",
                          format_bytes(static_cast<double>(reach))));
}

}  // namespace

void apply_relocation(std::span<std::byte> bytes, std::uint32_t type, Address place,
                      Address target) {
  const auto* rule = std::find_if(kRelocationRules.begin(), kRelocationRules.end(),
                                  [&](const RelocationRule& each) { return each.type == type; });
  const std::size_t size = rule != kRelocationRules.end() && rule->bits == 64 ? 8 : 4;
  if (rule == kRelocationRules.end() || bytes.size() < size) {
    throw Error(ErrorKind::Assembly,
                fmt::format("a label cannot be used this way (relocation {}); use adr, or adrp "
                            "with :lo12:",
                            type));
  }
  const std::int64_t value = relocation_value(rule->value, place, target);
  check_reach(*rule, value);

  std::uint64_t unit = 0;
  std::memcpy(&unit, bytes.data(), size);
  const auto insert = [&](std::uint64_t field, unsigned bits, unsigned position) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits) << position;
    unit = (unit & ~mask) | (field << position & mask);
  };
  const auto field = static_cast<std::uint64_t>(value >> rule->scale);
  if (rule->bits == 21) {  // adr and adrp hold their lowest two bits in a separate field
    insert(field, 2, 29);
    insert(field >> 2, 19, rule->position);
  } else {
    insert(field, rule->bits, rule->position);
  }
  std::memcpy(bytes.data(), &unit, size);
}

}  // namespace m1pmu
