#pragma once

#include <span>

#include "analysis/profile/profile.h"
#include "import/perf/object_store.h"

namespace m1pmu {

// Makes ProfileEntry::listing, with objdump and the debug information. `found` is indexed like the
// profile's objects. If an object cannot be listed, the reason is added to `warnings`.
std::vector<ListedInstruction> list_hot_code(const ProfileResult& result,
                                             std::span<const FoundObject> found,
                                             std::vector<std::string>& warnings);

}  // namespace m1pmu
