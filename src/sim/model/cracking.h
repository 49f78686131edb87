#pragma once

#include "sim/model/prepared.h"

namespace m1pmu {

// Splits `prepared.instruction` into uops, and fills in what mapping them counts.
void crack(CoreDesign design, Prepared& prepared);

}  // namespace m1pmu
