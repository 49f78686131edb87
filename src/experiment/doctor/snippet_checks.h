#pragma once

#include <vector>

#include "experiment/doctor/self_test.h"
#include "experiment/rig.h"

namespace m1pmu {

// The tests that run snippets, as the other commands do. Only with `experimental` is the freeze on
// overflow tried.
std::vector<SelfTest> snippet_tests(const Lab& lab, bool experimental);

}  // namespace m1pmu
