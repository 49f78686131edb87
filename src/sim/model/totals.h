#pragma once

#include "sim/model/activity.h"

namespace m1pmu {

// Completes the counts of a window with those that follow from others: sums, remainders, and the
// stalls, which come in as map slots and leave as lost cycles.
ActivityCounts with_totals(ActivityCounts counts, unsigned width);

}  // namespace m1pmu
