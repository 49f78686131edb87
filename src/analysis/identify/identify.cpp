#include "analysis/identify/identify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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
  const auto verdict = [&](TableCheck::Verdict what, std::string detail = {}) {
    return TableCheck{listed.id, listed.name, what, std::move(detail)};
  };
  const std::string name = name_in_meanings(listed.name);
  if (const IdentifiedEvent* own = found.find(listed.id)) {
    if (own->name == name) return verdict(Agrees);
    if (lists_name(own->candidates, name)) return verdict(Possible);
    if (!own->name.empty()) return verdict(Disagrees, "it counts as " + own->name);
  }
  for (const IdentifiedEvent& other : found.events) {
    if (other.name == name) return verdict(Disagrees, "the counts point to " + to_string(other.id));
  }
  for (const OpenName& open : found.open) {
    if (open.name != name) continue;
    if (std::binary_search(open.ids.begin(), open.ids.end(), listed.id)) return verdict(Possible);
    // An id that was never read is in no group, and is not ruled out either.
    if (!found.measured.contains(listed.id)) return verdict(Untested);
    return verdict(Disagrees, "it does not count as that event should, though another id does");
  }
  if (lists_name(found.absent, name) && found.measured.contains(listed.id)) {
    return verdict(Disagrees, "no id counts as that event should");
  }
  return verdict(Untested);
}

}  // namespace

std::size_t Identification::named() const {
  return std::count_if(events.begin(), events.end(),
                       [](const IdentifiedEvent& event) { return !event.name.empty(); });
}

const IdentifiedEvent* Identification::find(EventId id) const {
  const auto found = std::partition_point(events.begin(), events.end(),
                                          [&](const IdentifiedEvent& one) { return one.id < id; });
  return found != events.end() && found->id == id ? &*found : nullptr;
}

Identification identify(const CoreParts& parts, const Meanings& meanings) {
  Identification found = name_events(Observations(parts, meanings));
  std::map<EventId, CounterMask> counters;
  const auto is_pair = [](const Entry& entry) { return entry.kind == EntryKind::Pair; };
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
    const auto add = [&](const std::vector<std::string>& wanted, std::vector<std::string>& list) {
      for (const std::string& what : wanted) {
        if (already_ran(recording, what, open.ids)) continue;
        if (!lists_name(list, what)) list.push_back(what);
        for (const EventId id : open.ids) next.ids.insert(id);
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
    if (!one.name.empty()) {
      event.description = one.description;
    } else if (!one.candidates.empty()) {
      event.description = fmt::format("May be {}", fmt::join(one.candidates, " or "));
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
