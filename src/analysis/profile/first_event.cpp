#include "analysis/profile/first_event.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/programs/stat_metrics.h"
#include "base/text.h"
#include "chip/metrics.h"

namespace m1pmu {

void choose_first_event(ProfileEntry& profile, std::string_view list, const EventTable& table) {
  std::optional<std::uint32_t> first;
  for (const std::string& item : table.expand_list(list)) {
    if (names_metric(table, item)) continue;
    const auto found = std::ranges::find_if(profile.events, [&](const SampledEvent& one) {
      return canonical_event_name(one.name, table) == canonical_event_name(item, table);
    });
    if (found == profile.events.end()) {
      std::vector<std::string> names;
      for (const SampledEvent& one : profile.events) {
        if (std::ranges::count(names, one.name) == 0) names.push_back(one.name);
      }
      throw Error(ErrorKind::Usage, fmt::format("{} was not sampled; the profile has {}",
                                                quote(item), fmt::join(names, ", ")));
    }
    if (!first) first = found - profile.events.begin();
  }
  if (first.value_or(0) == 0) return;
  const auto chosen = profile.events.begin() + *first;
  std::rotate(profile.events.begin(), chosen, chosen + 1);
  for (Arrival& one : profile.arrivals) {
    if (one.event <= *first) one.event = one.event == *first ? 0 : one.event + 1;
  }
  // The call tree was weighted by the event that used to be first.
  profile.calls.clear();
}

}  // namespace m1pmu
