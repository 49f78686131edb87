#include "import/readings/event_spelling.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// Perf's event modifiers, in lower case as a table's titles are.
constexpr std::string_view kPerfModifiers = "ukhigpsdwebrx";

// The event among the terms of "event=0xbf,period=1000", as a name or an id in hex.
std::string event_of_terms(std::string_view terms) {
  for (const std::string_view term : split(terms, ',')) {
    const std::size_t equals = term.find('=');
    if (equals == std::string_view::npos) return std::string(term);
    if (!term.starts_with("event=") && !term.starts_with("config=")) continue;
    const std::string_view value = term.substr(equals + 1);
    const std::optional<std::uint64_t> id = parse_unsigned(value);
    return id ? fmt::format("{:#x}", *id) : std::string(value);
  }
  return {};
}

}  // namespace

std::string fixed_label(Counter counter) {
  return counter == kCycleCounter ? "cycles" : "instructions";
}

std::optional<Part> pmu_of_spelling(std::string_view spelling) {
  const std::size_t slash = spelling.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::string pmu = to_lower(spelling.substr(0, slash));
  const std::vector<std::string_view> words = split(pmu, '_');
  if (words.size() < 3 || words.front() != "apple") return std::nullopt;
  for (const Chip& chip : known_chips()) {
    if (const std::optional<CoreType> core = chip.type_of_core(words[1])) return Part{&chip, *core};
  }
  const Chip* chip = &chip_of_die(words[1]);
  for (const CoreType core : kCoreTypes) {
    if (words[2] == to_string(core).substr(0, 1)) return Part{chip, core};
  }
  return std::nullopt;
}

std::optional<SpeltEvent> read_spelling(std::string_view spelling, const EventTable& table) {
  const std::string text = to_lower(spelling);
  const std::vector<std::string_view> parts = split(text, '/');
  const std::optional<Part> pmu = pmu_of_spelling(text);
  if (parts.size() != (pmu ? 3U : 1U)) return std::nullopt;

  // Perf puts the modifiers that it adds itself inside the slashes, and leaves the user's outside.
  const std::string_view inner = parts[pmu ? 1 : 0];
  const std::size_t colon = std::min(inner.find(':'), inner.size());
  std::string modifiers = fmt::format("{}{}", inner.substr(colon), pmu ? parts[2] : "");
  std::erase(modifiers, ':');
  const auto has = [&](char letter) { return modifiers.find(letter) != std::string::npos; };
  // Reject unknown modifiers, and counts of the kernel alone, which say nothing of the program's
  // code.
  if (modifiers.find_first_not_of(kPerfModifiers) != std::string::npos || (has('k') && !has('u'))) {
    return std::nullopt;
  }
  std::string name(inner.substr(0, colon));
  if (pmu) name = event_of_terms(name);
  std::replace(name.begin(), name.end(), ' ', '_');
  try {
    if (!table.may_resolve(name)) return std::nullopt;
    const Event event = table.resolve(name);
    const bool by_fixed_name =
        name.find("cycles") != std::string::npos || name.find("instructions") != std::string::npos;
    return SpeltEvent{event.fixed_counter && by_fixed_name ? fixed_label(*event.fixed_counter)
                                                           : to_string(event.id),
                      pmu ? std::optional(pmu->core) : std::nullopt, has('u') && !has('k')};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace m1pmu
