#pragma once

#include "analysis/profile/profile.h"
#include "render/format/json.h"

namespace m1pmu {

// What assets/functions.js and assets/flame.js read. Its size has a bound, whatever the profile's.
Json atlas_profile(const ProfileResult& result, const EventTable& table);

}  // namespace m1pmu
