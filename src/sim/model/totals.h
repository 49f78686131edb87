#pragma once

#include "sim/model/activity.h"

namespace m1pmu {

// Adds the counts of a window that are derived from others, such as sums and remainders. It also
// converts stalls from unused map slots to cycles, by dividing them by the width.
ActivityCounts with_totals(ActivityCounts counts, unsigned width);

}  // namespace m1pmu
