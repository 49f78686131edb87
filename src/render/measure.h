#pragma once

#include <string>

#include "chip/events.h"
#include "recording/recording.h"
#include "render/json.h"
#include "render/table.h"

namespace m1pmu {

// One entry of `measure`, failed or not.
std::string measure_text(const Entry& entry, const EventTable& table);
Json measure_json(const Entry& entry, const EventTable& table);

// Every entry of a recording, as the whole of a command's output.
std::string render_measure(const Recording& recording, const EventTable& table, Format format);

}  // namespace m1pmu
