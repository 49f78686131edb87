#pragma once

#include <string>
#include <vector>

#include "render/format/fields.h"

namespace m1pmu {

// "0x53 0x54"
std::string id_list(const std::vector<EventId>& ids);
// "0x52 SCHEDULE_UOP, 0x53"
std::string labelled_ids(const std::vector<EventId>& ids, const EventTable& table);
// Indented lines of ids.
std::string wrapped_ids(const std::vector<EventId>& ids);

}  // namespace m1pmu
