#pragma once

#include <span>
#include <string>

#include "chip/events.h"
#include "render/table.h"

namespace m1pmu {

// "5-7"; "5-7*" if carried over from another chip; "?" if not known.
std::string counters_text(const Event& event);

std::string render_events(const Chip& chip, std::span<const Event> events, Format format);

}  // namespace m1pmu
