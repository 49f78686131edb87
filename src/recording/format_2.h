#pragma once

#include "recording/recording.h"

namespace m1pmu {

// Turns an entry that was stored in format 2 into what format 3 would have stored. Format 2 kept
// some facts only in titles and messages, and this is the one place that parses those.
void upgrade_from_format_2(const Source& source, Entry& entry);

}  // namespace m1pmu
