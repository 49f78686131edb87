#pragma once

#include "recording/recording.h"

namespace m1pmu {

// Turns an entry that was stored in format 1 into what format 2 would have stored. Nothing outside
// the reader knows that there was a format 1.
void upgrade_from_format_1(const Source& source, Entry& entry);

}  // namespace m1pmu
