#include "chip/events.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "chip/metrics.h"
#include "chip/published.h"

namespace m1pmu {
namespace {

template <typename Events>
auto position_of(Events& events, EventId id) {
  const auto before = [](const Event& event, EventId other) { return event.id < other; };
  return std::lower_bound(events.begin(), events.end(), id, before);
}

bool has_name(const Event& event, const std::string& upper_name) {
  return to_upper(event.name) == upper_name;
}

bool has_wildcards(std::string_view text) { return text.find_first_of("*?[") != std::string::npos; }

bool matches_glob(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

// Where the dash of "0x90-0x9f" is; nothing for any other text.
std::optional<std::size_t> range_dash(std::string_view text) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos || !parse_event_id(trim(text.substr(0, dash)))) return {};
  return dash;
}

// Removes perf's modifiers, as the ":u" of "rbf:u". Only u and H are accepted, since the others
// would change what is counted.
std::string_view without_modifiers(std::string_view text, char separator) {
  const std::size_t at = text.rfind(separator);
  if (at == std::string_view::npos) return text;
  if (text.find_first_not_of("uH", at + 1) == std::string_view::npos) return text.substr(0, at);
  throw Error(ErrorKind::Usage,
              fmt::format("{} may end only in perf's modifiers u and H. To count the kernel too, "
                          "use `m1pmu stat --kernel`",
                          quote(text)));
}

// Linux names the PMUs of M1 to M3 after their cores, and later ones after their dies.
bool is_pmu_of(const Chip& chip, std::string_view pmu) {
  const std::vector<std::string_view> words = split(pmu, '_');
  if (words.size() < 3 || words.front() != "apple") return false;
  if (chip == unknown_chip() || chip.type_of_core(words[1])) return true;
  return !core_type_of(words[1]) && chip.core_name(CoreType::Performance).starts_with(chip.name);
}

// The name or id in perf's "PMU/rbf/u", "PMU/event=0xbf/" or "rbf:u".
std::string_view without_perf_syntax(std::string_view text, const Chip& chip) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 3) return without_modifiers(text, ':');
  without_modifiers(text, '/');
  if (!is_pmu_of(chip, to_lower(parts[0]))) {
    throw Error(ErrorKind::Usage,
                fmt::format("{} is not a PMU of chip {}, and ids differ between chips. Name the "
                            "chip with --chip",
                            quote(parts[0]), chip.name));
  }
  const bool keyed = parts[1].starts_with("event=") || parts[1].starts_with("config=");
  return keyed ? parts[1].substr(parts[1].find('=') + 1) : parts[1];
}

}  // namespace

std::string Event::label() const { return name.empty() ? to_string(id) : marked_name(); }

std::optional<std::string> why_not_selectable(std::uint64_t id, const Chip& chip) {
  if (id == 0) return "id 0x00 selects no event";
  if (id >> chip.selector_bits == 0) return std::nullopt;
  return fmt::format("id {:#x} is too wide for the {}-bit selectors of chip {}, which end at {:#x}",
                     id, chip.selector_bits, chip.name, (1U << chip.selector_bits) - 1);
}

EventTable::EventTable(const Chip& chip) : chip_(&chip) {
  for (const Event& event : published_events(chip)) merge(event);
}

Event EventTable::at(EventId id) const {
  const auto found = position_of(events_, id);
  return found != events_.end() && found->id == id ? *found : Event{.id = id};
}

Event EventTable::fixed_event(Counter counter, const std::string& plain_name) const {
  for (const Event& event : events_) {
    if (event.fixed_counter == counter) return event;
  }
  return {.name = plain_name, .fixed_counter = counter};
}

Event EventTable::cycles() const { return fixed_event(kCycleCounter, "cycles"); }
Event EventTable::instructions() const { return fixed_event(kInstructionCounter, "instructions"); }

std::optional<Event> EventTable::find(std::string_view name) const {
  const std::string upper = to_upper(name);
  const std::string_view synonym = synonym_of(upper);
  if (upper == "CYCLES" || synonym == "CYCLES") return cycles();
  if (upper == "INSTRUCTIONS" || synonym == "INSTRUCTIONS") return instructions();
  const std::string unmarked = upper.substr(0, upper.size() - (upper.ends_with('?') ? 1 : 0));
  auto named = ids_by_name_.find(unmarked);
  if (named == ids_by_name_.end()) named = ids_by_name_.find(std::string(synonym));
  return named == ids_by_name_.end() ? std::nullopt : std::optional(at(named->second));
}

std::optional<Event> EventTable::stand_in_for(const GenericEvent& generic) const {
  std::optional<Event> event = generic.nearest.empty() ? std::nullopt : find(generic.nearest);
  if (event && stand_in_watcher_) stand_in_watcher_(generic, *event);
  return event;
}

bool EventTable::may_resolve(std::string_view text) const {
  text = without_perf_syntax(trim(text), *chip_);
  return find(text) || parse_raw_event(text);
}

Event EventTable::resolve(std::string_view text) const {
  text = without_perf_syntax(trim(text), *chip_);
  if (const std::optional<Event> named = find(text)) return *named;
  if (const std::optional<std::uint64_t> id = parse_raw_event(text)) {
    if (const std::optional<std::string> why = why_not_selectable(*id, *chip_)) {
      throw Error(ErrorKind::Usage, *why);
    }
    return at({static_cast<std::uint16_t>(*id)});
  }
  if (const std::optional<GenericEvent> generic = find_generic_event(text)) {
    if (const std::optional<Event> stand_in = stand_in_for(*generic)) return *stand_in;
  }
  throw Error(ErrorKind::Usage, fmt::format("no event is named {} on chip {}.{}", quote(text),
                                            chip_->name, advice_for(text)));
}

std::vector<std::string> EventTable::expand_list(std::string_view text) const {
  std::string list(text);
  // Drop the braces of perf's groups.
  std::erase_if(list, [](char c) { return c == '{' || c == '}'; });
  std::vector<std::string> items;
  for (const std::string_view piece : split(list, ',')) {
    const std::string item(without_modifiers(trim(piece), ':'));
    const std::size_t before = items.size();
    if (const std::optional<std::size_t> dash = range_dash(item); dash && !find(item)) {
      const unsigned first = resolve(item.substr(0, *dash)).id.value;
      const unsigned last = resolve(item.substr(*dash + 1)).id.value;
      if (last < first)
        throw Error(ErrorKind::Usage, "the range " + quote(item) + " runs backwards");
      for (unsigned id = first; id <= last; ++id) items.push_back(fmt::format("{:#x}", id));
    } else if (has_wildcards(item) && !find(item)) {
      for (const Event& event : events_) {
        if (matches_glob(item, event.name) && !event.name.empty()) items.push_back(event.name);
      }
    }
    // A pattern that matches nothing stays, for resolve() to refuse.
    if (items.size() == before && !item.empty()) items.push_back(item);
  }
  return items;
}

std::vector<Event> EventTable::resolve_list(std::string_view text) const {
  std::vector<Event> listed;
  std::map<std::string, std::size_t> places;
  for (const std::string& item : expand_list(text)) {
    for (const Event& event :
         names_metric(*this, item) ? events_for_metrics(*this, item) : std::vector{resolve(item)}) {
      const auto [place, fresh] = places.try_emplace(event.label(), listed.size());
      if (fresh) {
        listed.push_back(event);
      } else {
        std::vector<std::string>& metrics = listed[place->second].metrics;
        metrics.insert(metrics.end(), event.metrics.begin(), event.metrics.end());
      }
    }
  }
  if (listed.empty()) {
    throw Error(ErrorKind::Usage, "the list of events is empty. Give one such as cycles,0xbf");
  }
  return listed;
}

std::vector<Event> EventTable::search(std::string_view pattern) const {
  const std::string text(trim(pattern));
  const std::string glob = has_wildcards(text) ? text : "*" + text + "*";
  std::vector<Event> by_name;
  std::vector<Event> by_description;
  for (const Event& event : events_) {
    if (matches_glob(glob, event.name.empty() ? to_string(event.id) : event.name)) {
      by_name.push_back(event);
    }
    if (matches_glob(glob, event.description) || matches_glob(glob, event.guess)) {
      by_description.push_back(event);
    }
  }
  const std::optional<Event> named = find(text);
  if (parse_raw_event(text) || (named && !matches_glob(glob, named->name))) return {resolve(text)};
  const std::optional<GenericEvent> generic = find_generic_event(text);
  if (!named && generic && generic->type != PERF_TYPE_SOFTWARE) return {resolve(text)};
  if (!by_name.empty()) return by_name;
  if (named) return {*named};
  const bool is_list = text.find_first_of(",/:") != std::string::npos || range_dash(text);
  return by_description.empty() && is_list ? resolve_list(text) : by_description;
}

std::string EventTable::advice_for(std::string_view text) const {
  if (const std::optional<GenericEvent> generic = find_generic_event(text)) {
    if (generic->type == PERF_TYPE_SOFTWARE) {
      return " The kernel counts that and the PMU does not, so only `m1pmu stat` and `profile` "
             "take it.";
    }
    return " That is one of perf's generic names, and " +
           (generic->nearest.empty()
                ? "none of Apple's named events comes near it. `m1pmu events` lists them all."
                : fmt::format("this chip lacks Apple's nearest event, {}.", generic->nearest));
  }
  std::string advice;
  for (const Chip& other : known_chips()) {
    if (!advice.empty() || other == *chip_ || !EventTable(other).find(text)) continue;
    advice = fmt::format(" Chip {} has one, but ids differ between chips.", other.name);
  }
  if (parse_hex(text)) return fmt::format(" An id is written in hex, as 0x{}.", to_lower(text));
  if (names_metric(*this, text)) return " That is a metric, and only an event will do here.";
  std::vector<std::string> names = {"cycles", "instructions"};
  for (const Event& event : events_) {
    if (!event.name.empty()) names.push_back(event.name);
  }
  if (nearest(text, names).empty()) {
    names = metric_names();
    for (const GenericEvent& generic : generic_events()) names.push_back(generic.name);
  }
  return advice + did_you_mean(text, names) +
         (ids_by_name_.empty() ? " This chip has no names: give ids such as 0xbf, or use --db."
                               : " `m1pmu events` lists them all.");
}

void EventTable::give_name(Event& event, const Event& named) {
  const std::string upper = to_upper(named.name);
  // An inferred name that agrees with the published one must not mark it as inferred.
  if (named.name_inferred && has_name(event, upper)) return;
  EventId& owner = ids_by_name_[upper];
  if (owner && owner != event.id) {
    Event& former = *position_of(events_, owner);
    if (has_name(former, upper)) {
      former.name.clear();
      former.name_inferred = false;
      former.description.clear();
    }
  }
  owner = event.id;
  event.name = named.name;
  event.name_inferred = named.name_inferred;
  event.guess.clear();
}

void EventTable::merge(const Event& event) {
  auto known = position_of(events_, event.id);
  if (known == events_.end() || known->id != event.id) {
    known = events_.insert(known, Event{.id = event.id});
  }
  if (!event.name.empty()) give_name(*known, event);
  if (event.counters_known) {
    known->counters = event.counters;
    known->counters_known = true;
    known->counters_assumed = event.counters_assumed;
  }
  if (event.fixed_counter) {
    for (Event& other : events_) {
      if (other.fixed_counter == event.fixed_counter) other.fixed_counter.reset();
    }
    known->fixed_counter = event.fixed_counter;
  }
  if (!event.description.empty()) known->description = event.description;
  if (!event.guess.empty()) known->guess = event.guess;
}

}  // namespace m1pmu
