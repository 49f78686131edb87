#pragma once

#include <span>
#include <string>

#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

// The TSV that --db reads, with the chip and core in every row. For `identify`, pass it
// inferred_events().
std::string render_event_table(std::span<const Event> events, const Source& source);
// For events that rest on no counts, and so hold for every core of the chip.
std::string render_event_table(std::span<const Event> events, const Chip& chip);

}  // namespace m1pmu
