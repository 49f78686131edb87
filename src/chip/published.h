#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// What public sources say of a chip's events. They must be merged in order, since an id may occur
// more than once.
std::vector<Event> published_events(const Chip& chip);

// The fixed counter that counts the same as the event that Apple calls `name`.
std::optional<Counter> fixed_counter_of(std::string_view name);
std::string_view name_of_fixed_event(Counter counter);

// Another name for the event that `upper_name` names, in upper case; empty if there is none.
std::string_view synonym_of(std::string_view upper_name);

// The events with the counter masks that Linux's driver uses. For M3 and later, that is the driver
// that was posted to the kernel's mailing list.
EventTable perf_driver_events(const Chip& chip);

// Whether a second public source gives the event these counters, where the built-in ones differ.
bool is_other_published_mask(const Chip& chip, EventId id, CounterMask counters);

// Two of Apple's events of which, going by their names, the first counts a subset of what the
// second counts.
struct PartOfWhole {
  std::string_view part;
  std::string_view whole;
};
std::span<const PartOfWhole> parts_of_wholes();

}  // namespace m1pmu
