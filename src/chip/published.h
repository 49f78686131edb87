#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// What public sources say of a chip's events, to be merged in order: an id may come up again.
std::vector<Event> published_events(const Chip& chip);

// The fixed counter that counts the same as the event that Apple calls `name`.
std::optional<Counter> fixed_counter_of(std::string_view name);

}  // namespace m1pmu
