#include "chip/events.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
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

}  // namespace

std::string Event::label() const { return name.empty() ? to_string(id) : name; }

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

Event EventTable::resolve(std::string_view text) const {
  text = trim(text);
  const std::string upper = to_upper(text);
  if (upper == "CYCLES" || upper == "FIXED_CYCLES") return cycles();
  if (upper == "INSTRUCTIONS" || upper == "FIXED_INSTRUCTIONS") return instructions();
  if (const auto named = ids_by_name_.find(upper); named != ids_by_name_.end()) {
    return at(named->second);
  }
  if (const std::optional<std::uint64_t> id = parse_raw_event(text)) {
    if (const std::optional<std::string> why = why_not_selectable(*id, *chip_)) {
      throw Error(ErrorKind::Usage, *why);
    }
    return at({static_cast<std::uint16_t>(*id)});
  }
  throw Error(ErrorKind::Usage, fmt::format("no event is named {} on chip {}.{}", quote(text),
                                            chip_->name, advice_for(text)));
}

std::vector<Event> EventTable::resolve_list(std::string_view text) const {
  std::vector<Event> listed;
  std::set<std::string> seen;
  for (const std::string_view piece : split(text, ',')) {
    if (trim(piece).empty()) continue;
    Event event = resolve(piece);
    if (seen.insert(event.label()).second) listed.push_back(std::move(event));
  }
  if (listed.empty()) {
    throw Error(ErrorKind::Usage, "the list of events is empty. Give one such as cycles,0xbf");
  }
  return listed;
}

std::vector<Event> EventTable::search(std::string_view pattern) const {
  const std::string upper = to_upper(trim(pattern));
  if (upper == "CYCLES" || upper == "INSTRUCTIONS" || parse_raw_event(upper)) {
    return {resolve(pattern)};
  }
  const std::string glob =
      upper.find_first_of("*?[") == std::string::npos ? "*" + upper + "*" : upper;
  const auto matches = [&](const std::string& text) {
    return fnmatch(glob.c_str(), to_upper(text).c_str(), 0) == 0;
  };
  std::vector<Event> by_name;
  std::vector<Event> by_description;
  for (const Event& event : events_) {
    if (matches(event.label())) by_name.push_back(event);
    if (matches(event.description) || matches(event.guess)) by_description.push_back(event);
  }
  return by_name.empty() ? by_description : by_name;
}

std::string EventTable::advice_for(std::string_view text) const {
  const std::string upper = to_upper(text);
  std::string advice;
  for (const Chip& other : known_chips()) {
    for (const Event& event : published_events(other)) {
      if (upper.empty() || other.name == chip_->name || !has_name(event, upper)) continue;
      advice = fmt::format(" Chip {} has one, but ids differ between chips.", other.name);
    }
  }
  if (parse_hex(text)) return fmt::format(" An id is written in hex, as 0x{}.", to_lower(text));
  std::vector<std::string> names = {"cycles", "instructions"};
  for (const Event& event : events_) {
    if (!event.name.empty()) names.push_back(event.name);
  }
  return advice + did_you_mean(text, names) +
         (ids_by_name_.empty() ? " This chip has no names: give ids such as 0xbf, or use --db."
                               : " `m1pmu events` lists them all.");
}

void EventTable::give_name(Event& event, const std::string& name) {
  const std::string upper = to_upper(name);
  EventId& owner = ids_by_name_[upper];
  if (owner && owner != event.id) {
    Event& former = *position_of(events_, owner);
    if (has_name(former, upper)) {
      former.name.clear();
      former.description.clear();
    }
  }
  owner = event.id;
  event.name = name;
  event.guess.clear();
}

void EventTable::merge(const Event& event) {
  auto known = position_of(events_, event.id);
  if (known == events_.end() || known->id != event.id) {
    known = events_.insert(known, Event{.id = event.id});
  }
  if (!event.name.empty()) give_name(*known, event.name);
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
