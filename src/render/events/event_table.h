#pragma once

#include <span>
#include <string>

#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

// The TSV that --db reads. For `identify`, pass it inferred_events().
std::string render_event_table(std::span<const Event> events, const Source& source);

}  // namespace m1pmu
