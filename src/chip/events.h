#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/chip.h"
#include "chip/counters.h"

namespace m1pmu {

struct Event {
  EventId id;                  // empty only for the cycles or instructions of a chip without names
  std::string name;            // empty if it has none
  bool name_inferred = false;  // the name was worked out from counts, and is not Apple's word
  CounterMask counters = kProgrammableCounters;  // never holds a fixed counter
  bool counters_known = false;                   // otherwise `counters` is only the default
  bool counters_assumed = false;                 // carried over from another generation
  std::optional<Counter> fixed_counter;          // set for cycles and instructions
  std::string description;
  std::string guess;  // what is publicly guessed of an unnamed id; never shown as a name
  // The metrics for which a list asked for it. The planner keeps each one's events in one pass.
  std::vector<std::string> metrics;

  // The name as it is printed: an inferred one ends in "?".
  std::string marked_name() const { return name_inferred ? name + "?" : name; }
  // The marked name, or else the id.
  std::string label() const;
};

// The events of one chip.
class EventTable {
 public:
  // The built-in names and masks; none for unknown_chip().
  explicit EventTable(const Chip& chip);

  const Chip& chip() const { return *chip_; }
  // Sorted by id.
  const std::vector<Event>& events() const { return events_; }
  // An id that is not in the table gives a nameless event.
  Event at(EventId id) const;
  Event cycles() const;
  Event instructions() const;

  // The event with this name in any letter case, or with this as its former name or its perf name.
  std::optional<Event> find(std::string_view name) const;
  // Such a name, "0xbf", or perf's "rbf", "rbf:u" or "apple_firestorm_pmu/event=0xbf/u". Throws
  // Usage with the nearest names, or if the id is too wide for the chip.
  Event resolve(std::string_view text) const;
  // False if resolve() would know no such name. It is far quicker, as it looks for no advice.
  bool may_resolve(std::string_view text) const;
  // The items of a comma-separated list, for a command that knows more names than resolve() does.
  // A pattern ("inst_*") or a range ("0x90-0x9f") gives an item for each of its events.
  std::vector<std::string> expand_list(std::string_view text) const;
  // The events of such a list, in its order and without repeats.
  std::vector<Event> resolve_list(std::string_view text) const;
  // The events whose names contain `pattern`, or match it if it has wildcards. If no name does,
  // those whose descriptions do. Any other spelling that resolve_list() takes gives its events.
  std::vector<Event> search(std::string_view pattern) const;
  // Sentences on what to try after a name that is not known, each with a space before it.
  std::string advice_for(std::string_view text) const;

  // Adds an event, or overrides what it states of one that is there.
  void merge(const Event& event);

 private:
  Event fixed_event(Counter counter, const std::string& plain_name) const;
  void give_name(Event& event, const Event& named);

  const Chip* chip_;
  std::vector<Event> events_;
  // In upper case. A name that a later one replaced still finds its event.
  std::map<std::string, EventId> ids_by_name_;
};

// Why a chip's selectors cannot hold `id`; nothing if they can.
std::optional<std::string> why_not_selectable(std::uint64_t id, const Chip& chip);

}  // namespace m1pmu
