#pragma once

#include "recording/recording.h"

namespace m1pmu {

// What opening and closing the window adds to each count on applecpu's pages. No page measures the
// window alone, so it is worked out from the tests that have no loop.
Counts learn_window_share(const Recording& pages);

}  // namespace m1pmu
