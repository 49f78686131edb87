#pragma once

#include <span>

#include "analysis/profile/profile.h"
#include "import/perf/object_store.h"

namespace m1pmu {

// ProfileEntry::listing, from objdump and the debug information. `found` is by the profile's
// objects. What keeps an object from being listed is added to `warnings`.
std::vector<ListedInstruction> list_hot_code(const ProfileResult& result,
                                             std::span<const FoundObject> found,
                                             std::vector<std::string>& warnings);

}  // namespace m1pmu
