#pragma once

#include <string>

#include "analysis/profile/profile.h"

namespace m1pmu {

// The hottest functions, objects and instructions. `every_detail` gives more of each, every
// event's instructions, the ratios, and whole names.
std::string profile_text(const ProfileResult& result, const EventTable& table, bool every_detail);

}  // namespace m1pmu
