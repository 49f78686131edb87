#pragma once

#include <optional>

#include "chip/events.h"
#include "chip/slots.h"
#include "model/core_model.h"

namespace m1pmu {

// The core's width and its number of pipes for each unit. A unit's pipes are those that can run its
// simplest instruction: an add, a load, a store or a vector add.
CoreSlots slots_of(const CoreModel& model);

// Those of the map that the table's names came from, or else of the chip's built-in core. Nothing
// if there is neither.
std::optional<CoreSlots> slots_of(const EventTable& table, CoreType core);

}  // namespace m1pmu
