#pragma once

#include <optional>
#include <string_view>

#include "chip/events.h"
#include "isa/instruction.h"

namespace m1pmu {

// How many executed instructions after its cause a sample arrives, in published recordings of
// mispredicts on Firestorm.
inline constexpr int kLeastSkid = 4;
inline constexpr int kMostSkid = 11;

// How likely an instruction is to cause an event each time it runs, relative to other instructions
// that can. It is zero if it cannot.
using CauseOdds = double (*)(const Instruction&);

// Nothing if any instruction can cause the event, or if it is not known which can.
std::optional<CauseOdds> cause_of(std::string_view event, const EventTable& table);

}  // namespace m1pmu
