#pragma once

#include "chip/events.h"

namespace m1pmu {

// Makes the table say on stderr which of Apple's events it takes for one of perf's generic names,
// and what that event counts. It says so once for each name, even with -q.
void announce_stand_ins(EventTable& table);

}  // namespace m1pmu
