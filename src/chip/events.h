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
  EventId id;        // empty only for the cycles or instructions of a chip without names
  std::string name;  // empty if it has none
  CounterMask counters = kProgrammableCounters;  // never holds a fixed counter
  bool counters_known = false;                   // otherwise `counters` is only the default
  bool counters_assumed = false;                 // carried over from another generation
  std::optional<Counter> fixed_counter;          // set for cycles and instructions
  std::string description;
  std::string guess;  // what is publicly guessed of an unnamed id; never shown as a name

  // The name, or else the id.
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

  // A name in any letter case, "cycles", "instructions", "0xbf" or "rbf". Throws Usage with the
  // nearest names, or if the id is too wide for the chip.
  Event resolve(std::string_view text) const;
  // A comma-separated list, in its order and without repeats.
  std::vector<Event> resolve_list(std::string_view text) const;
  // The events whose names hold `pattern`, or match it if it has wildcards. If no name does, those
  // whose descriptions do. An id, "cycles" or "instructions" gives that one event.
  std::vector<Event> search(std::string_view pattern) const;
  // Sentences on what to try after a name that is not known, each with a space before it.
  std::string advice_for(std::string_view text) const;

  // Adds an event, or overrides what it states of one that is there.
  void merge(const Event& event);

 private:
  Event fixed_event(Counter counter, const std::string& plain_name) const;
  void give_name(Event& event, const std::string& name);

  const Chip* chip_;
  std::vector<Event> events_;
  // In upper case. A name that a later one replaced still finds its event.
  std::map<std::string, EventId> ids_by_name_;
};

// Why a chip's selectors cannot hold `id`; nothing if they can.
std::optional<std::string> why_not_selectable(std::uint64_t id, const Chip& chip);

}  // namespace m1pmu
