#pragma once

#include <string_view>

#include "chip/events.h"
#include "recording/profile.h"

namespace m1pmu {

// Makes the first event that `list` names the one by which functions are ranked. Metrics in the
// list are passed over. Throws Usage if it names an event that was not sampled.
void choose_first_event(ProfileEntry& profile, std::string_view list, const EventTable& table);

}  // namespace m1pmu
