#include "recording/entry_kinds.h"

#include <array>
#include <concepts>

namespace m1pmu {
namespace {

template <typename... Kinds>
auto one_of_each(const std::variant<Kinds...>&) {
  return std::array{EntryKind(Kinds{})...};
}

}  // namespace

std::string_view name_of(const EntryKind& kind) {
  return std::visit([]<typename Kind>(const Kind&) { return Kind::kName; }, kind);
}

std::optional<EntryKind> entry_kind_named(std::string_view name) {
  static const auto kinds = one_of_each(EntryKind{});
  for (const EntryKind& kind : kinds) {
    if (name_of(kind) == name) return kind;
  }
  return std::nullopt;
}

const AskedFor& asked_for(const EntryKind& kind) {
  static const AskedFor nothing;
  const auto list_of = []<typename Kind>(const Kind& own) -> const AskedFor& {
    if constexpr (std::derived_from<Kind, AskedFor>) return own;
    return nothing;
  };
  return std::visit(list_of, kind);
}

std::string family_of(const EntryKind& kind) {
  if (const auto* form = std::get_if<FormEntry>(&kind)) return form->mnemonic;
  if (const auto* reading = std::get_if<ReadingEntry>(&kind)) return reading->family;
  return {};
}

}  // namespace m1pmu
