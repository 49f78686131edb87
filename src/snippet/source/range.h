#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "snippet/source/expression.h"

namespace m1pmu {

// The values of LO:HI:STEP in rising order, from LO up to and including HI. A STEP of "x1.25" is
// geometric, and a missing one is 1. Throws Syntax if the range is empty or reversed, and Limit if
// it is enormous; neither has a file or line.
std::vector<std::int64_t> expand_range(std::string_view range, const Symbols& symbols);

}  // namespace m1pmu
