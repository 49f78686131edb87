#pragma once

#include <vector>

#include "experiment/doctor/self_test.h"
#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// The tests that run snippets, as the other commands do. Only with `experimental` is the freeze on
// overflow tried.
std::vector<SelfTest> snippet_tests(const RunContext& context, bool experimental);

}  // namespace m1pmu
