#pragma once

#include "analysis/profile/profile.h"
#include "render/format/json.h"

namespace m1pmu {

// What assets/functions.js and assets/flame.js read. It stays small however large the profile is.
Json atlas_profile(const ProfileResult& result, const EventTable& table);

}  // namespace m1pmu
