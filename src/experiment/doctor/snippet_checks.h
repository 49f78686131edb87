#pragma once

#include <vector>

#include "experiment/doctor/self_test.h"
#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// A register that the thread has not written is called unclaimed, and Maynard Handley found that
// additions which read one run more slowly on M1. This checks whether they do here, and in which
// kinds of run that happens even though the harness has written the register. `through_perf` is
// null if perf cannot count.
Check check_unclaimed_registers(const RunContext& context, const RunContext* through_perf);

// The tests that run snippets, as the other commands do. Only with `experimental` is the freeze on
// overflow tried.
std::vector<SelfTest> snippet_tests(const RunContext& context, const RunContext* through_perf,
                                    bool experimental);

}  // namespace m1pmu
