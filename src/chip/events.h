#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/chip.h"
#include "chip/counters.h"
#include "chip/generic_events.h"
#include "chip/slots.h"

namespace m1pmu {

struct Event {
  EventId id;                  // empty only for the cycles or instructions of a chip without names
  std::string name;            // empty if it has none
  bool name_inferred = false;  // the name was worked out from counts, and is not published by Apple
  CounterMask counters = kProgrammableCounters;  // never holds a fixed counter
  bool counters_known = false;                   // if false, `counters` is only the default
  bool counters_assumed = false;         // `counters` was carried over from another generation
  std::optional<Counter> fixed_counter;  // set for cycles and instructions
  std::string description;
  std::string guess;  // a public guess at what an unnamed id counts; never shown as its name
  // The metrics on whose behalf it was asked for. The planner keeps the events of each metric in
  // one pass.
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
  // Takes a name as find() does, "0xbf", or perf's "rbf", "rbf:u" or
  // "apple_firestorm_pmu/event=0xbf/u". Any other generic name of perf's gives its stand-in (see
  // stand_in_for()). Throws Usage, suggesting the nearest names, if the name is unknown, and also
  // if an id is too wide for the chip.
  Event resolve(std::string_view text) const;
  // Whether the text is an event's own name or id. A generic name that has only a stand-in is not,
  // since it is not known what another tool counted under that name. For an unknown name this is
  // far quicker than resolve(), which searches for advice.
  bool may_resolve(std::string_view text) const;
  // Splits a comma-separated list without resolving its items, for commands that know more names
  // than resolve() does. A pattern ("inst_*") or a range ("0x90-0x9f") gives an item for each of
  // its events.
  std::vector<std::string> expand_list(std::string_view text) const;
  // The events of such a list, in its order and without repeats.
  std::vector<Event> resolve_list(std::string_view text) const;
  // The events whose names contain `pattern`, or match it if it has wildcards. If no name does,
  // those whose descriptions do. Any other spelling that resolve_list() takes gives its events.
  std::vector<Event> search(std::string_view pattern) const;
  // Sentences on what to try after a name that is not known, each with a space before it.
  std::string advice_for(std::string_view text) const;

  // The stand-in for one of perf's generic events, which is the Apple event that comes nearest to
  // it. Returns nothing if this chip has none.
  std::optional<Event> stand_in_for(const GenericEvent& generic) const;
  using StandInWatcher = std::function<void(const GenericEvent& asked, const Event& taken)>;
  // `watcher` is called whenever a stand-in is taken, so that the user can be told.
  void watch_stand_ins(StandInWatcher watcher) { stand_in_watcher_ = std::move(watcher); }

  // Adds an event. If its id is there already, the fields that `event` sets override the old ones.
  void merge(const Event& event);

  // The width and the pipes that a map found for a core, if the names came from that map. Metrics
  // need those as well as the names.
  const std::optional<CoreSlots>& mapped_slots(CoreType core) const {
    return mapped_slots_.at(static_cast<std::size_t>(core));
  }
  void set_mapped_slots(CoreType core, const CoreSlots& slots) {
    mapped_slots_.at(static_cast<std::size_t>(core)) = slots;
  }

 private:
  Event fixed_event(Counter counter, const std::string& plain_name) const;
  void give_name(Event& event, const Event& named);

  const Chip* chip_;
  std::vector<Event> events_;
  // The keys are in upper case. A name that a later one replaced still finds its event.
  std::map<std::string, EventId> ids_by_name_;
  StandInWatcher stand_in_watcher_;
  std::array<std::optional<CoreSlots>, kCoreTypes.size()> mapped_slots_;
};

// Why a chip's selectors cannot hold `id`; nothing if they can.
std::optional<std::string> why_not_selectable(std::uint64_t id, const Chip& chip);

}  // namespace m1pmu
