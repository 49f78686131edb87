#include "analysis/identify/identify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/identify/naming.h"
#include "analysis/pairs/event_map.h"
#include "analysis/pairs/pairs.h"
#include "base/text.h"
#include "chip/published.h"

namespace m1pmu {
namespace {

bool lists_name(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Whether the recording has a pair of this name, or a test of this instruction, with all the ids.
bool already_ran(const Recording& recording, const std::string& what,
                 const std::vector<EventId>& ids) {
  return std::any_of(recording.entries.begin(), recording.entries.end(), [&](const Entry& entry) {
    if (entry.name != what && entry.text != what) return false;
    if (entry.failure || entry.measurements.empty()) return true;
    const Counts& counts = entry.measurements.front().counts;
    return std::all_of(ids.begin(), ids.end(), [&](EventId id) { return counts.measured(id); });
  });
}

// Apple has renamed some events, and the meanings use one name for each.
std::string name_in_meanings(const std::string& name) {
  const std::vector<Meaning>& known = built_in_meanings().events;
  const std::string_view synonym = synonym_of(to_upper(name));
  const auto has_synonym = [&](const Meaning& meaning) { return meaning.name == synonym; };
  const bool renamed = !synonym.empty() && std::any_of(known.begin(), known.end(), has_synonym);
  return renamed ? std::string(synonym) : to_upper(name);
}

TableCheck check_table_name(const Identification& found, const Event& listed) {
  using enum TableCheck::Verdict;
  const auto verdict = [&](TableCheck::Verdict what, std::string detail = {},
                           std::vector<EventId> points_to = {}) {
    return TableCheck{listed.id, listed.name, what, std::move(detail), std::move(points_to)};
  };
  const std::string name = name_in_meanings(listed.name);
  if (const IdentifiedEvent* own = found.find(listed.id)) {
    if (own->name == name && !own->twin) return verdict(Agrees);
    if (lists_name(own->candidates, name)) return verdict(Possible);
    if (own->twin) {
      return verdict(Disagrees, fmt::format("it counts as {}", fmt::join(own->candidates, " or ")));
    }
    if (!own->name.empty()) return verdict(Disagrees, "it counts as " + own->name);
  }
  for (const IdentifiedEvent& other : found.events) {
    if (other.twin && lists_name(other.candidates, name)) {
      return verdict(
          Disagrees,
          fmt::format("the counts point to {} or {}", to_string(other.id), to_string(*other.twin)),
          {other.id, *other.twin});
    }
    if (other.name == name) {
      return verdict(Disagrees, "the counts point to " + to_string(other.id), {other.id});
    }
  }
  const auto out = found.ruled_out.find(name);
  if (out == found.ruled_out.end() || !out->second.contains(listed.id)) return verdict(Untested);
  return verdict(Disagrees, std::ranges::count(found.open, name, &OpenName::name) > 0
                                ? "it does not count as that event should, though another id does"
                                : "it does not count as that event should, and no other id was "
                                  "seen to");
}

}  // namespace

std::string_view to_string(Standing standing) {
  constexpr std::array kWords = {"named", "twins", "grouped", "described", "unexplained"};
  return kWords.at(static_cast<std::size_t>(standing));
}

std::string NameEvidence::text() const {
  std::string whole;
  for (const Piece& piece : pieces) whole += piece.text;
  return whole;
}

Standing IdentifiedEvent::standing() const {
  if (twin) return Standing::Twin;
  if (!name.empty()) return Standing::Named;
  if (!candidates.empty()) return Standing::Candidate;
  return meaning.empty() ? Standing::Unexplained : Standing::Described;
}

std::size_t Identification::count(Standing standing) const {
  return std::ranges::count(events, standing, &IdentifiedEvent::standing);
}

const IdentifiedEvent* Identification::find(EventId id) const {
  const auto found = std::partition_point(events.begin(), events.end(),
                                          [&](const IdentifiedEvent& one) { return one.id < id; });
  return found != events.end() && found->id == id ? &*found : nullptr;
}

Identification identify(const CoreParts& parts, const Meanings& meanings) {
  Identification found = name_events(Observations(parts, meanings));
  std::map<EventId, CounterMask> counters;
  const auto is_pair = [](const Entry& entry) { return entry.is<PairEntry>(); };
  for (const Recording* part : parts) {
    if (std::any_of(part->entries.begin(), part->entries.end(), is_pair)) {
      counters.merge(measured_counters(*part));
    }
  }
  for (IdentifiedEvent& event : found.events) {
    if (const auto seen = counters.find(event.id); seen != counters.end()) {
      event.counters = seen->second;
    }
  }
  return found;
}

Identification identify(const CoreParts& parts) { return identify(parts, built_in_meanings()); }

Identification identify(const Recording& recording) { return identify(CoreParts{&recording}); }

NextRound next_round(const Identification& found, const Recording& recording) {
  NextRound next;
  for (const OpenName& open : found.open) {
    std::vector<EventId> left = open.ids;
    left.insert(left.end(), open.untested.begin(), open.untested.end());
    const auto add = [&](const std::vector<std::string>& wanted, std::vector<std::string>& list) {
      for (const std::string& what : wanted) {
        if (already_ran(recording, what, left)) continue;
        if (!lists_name(list, what)) list.push_back(what);
        for (const EventId id : left) next.ids.insert(id);
      }
    };
    add(open.pairs, next.pairs);
    add(open.instructions, next.instructions);
  }
  return next;
}

std::vector<TableCheck> check_table(const Identification& found, const EventTable& table) {
  std::vector<TableCheck> checks;
  for (const Event& listed : table.events()) {
    if (!listed.id || listed.name.empty() || listed.name_inferred) continue;
    checks.push_back(check_table_name(found, listed));
  }
  return checks;
}

std::vector<Event> inferred_events(const Identification& found) {
  std::vector<Event> events;
  for (const IdentifiedEvent& one : found.events) {
    Event event{.id = one.id, .name = one.name, .name_inferred = !one.name.empty()};
    event.fixed_counter = fixed_counter_of(one.name);
    event.counters = one.counters.value_or(kProgrammableCounters);
    event.counters_known = one.counters.has_value();
    if (one.twin) {
      event.description =
          fmt::format("{} (this and {} count alike, and are {} in either order)", one.description,
                      to_string(*one.twin), fmt::join(one.candidates, " and "));
    } else if (!one.name.empty()) {
      event.description = one.description;
    } else if (!one.candidates.empty()) {
      event.description = fmt::format("May be {}{}", fmt::join(one.candidates, " or "),
                                      one.untested.empty() ? "" : "; other names were not tested");
    } else if (!one.meaning.empty()) {
      event.description = one.meaning + " (inferred)";
    }
    if (!event.name.empty() || event.counters_known || !event.description.empty())
      events.push_back(std::move(event));
  }
  return events;
}

Identification names_alone(Identification found) {
  std::erase_if(found.events, [](const IdentifiedEvent& event) { return event.name.empty(); });
  for (IdentifiedEvent& event : found.events) event.counters.reset();
  return found;
}

void add_inferred_names(const Identification& found, EventTable& table) {
  for (Event event : inferred_events(found)) {
    const Event known = table.at(event.id);
    const bool name_is_taken = !event.name.empty() && table.find(event.name).value_or(Event{}).id;
    if (!known.name.empty() || name_is_taken) continue;
    event.counters_known = event.counters_known && !known.counters_known;
    if (!known.description.empty()) event.description.clear();
    table.merge(event);
  }
}

}  // namespace m1pmu
