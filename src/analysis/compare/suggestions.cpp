#include "analysis/compare/suggestions.h"

#include <fmt/format.h>

#include <algorithm>

#include "chip/published.h"

namespace m1pmu {

Suggestions suggest_events(const Diff& diff, const EventTable& a, const EventTable& b) {
  const auto names_in = [](const EventTable& table) {
    return std::count_if(table.events().begin(), table.events().end(),
                         [](const Event& event) { return !event.name.empty(); });
  };
  Suggestions suggestions{.for_a = names_in(a) < names_in(b)};
  const EventTable& own = suggestions.for_a ? a : b;
  const EventTable& other = suggestions.for_a ? b : a;
  for (const EventMatch& match : diff.matches) {
    if (match.a.size() != 1 || match.b.size() != 1) continue;
    const EventId id = (suggestions.for_a ? match.a : match.b).front();
    const Event partner = other.at((suggestions.for_a ? match.b : match.a).front());
    if (partner.name.empty() || !own.at(id).name.empty()) continue;
    if (own.find(partner.name).value_or(Event{}).id) continue;
    suggestions.events.push_back(
        {.id = id,
         .name = partner.name,
         .name_inferred = true,
         .fixed_counter = fixed_counter_of(partner.name),
         .description = fmt::format("Matched with {} of chip {}, at a similarity of {:.2f}",
                                    to_string(partner.id), other.chip().name, match.similarity)});
  }
  std::sort(suggestions.events.begin(), suggestions.events.end(),
            [](const Event& one, const Event& another) { return one.id < another.id; });
  return suggestions;
}

}  // namespace m1pmu
