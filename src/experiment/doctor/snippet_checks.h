#pragma once

#include <vector>

#include "experiment/doctor/self_test.h"
#include "experiment/runner/snippet_runner.h"

namespace m1pmu {

// Whether an input that the thread has not written slows an addition down, and in which runs that
// happens although the harness has written it. `through_perf` is null if perf cannot count.
Check check_unclaimed_registers(const RunContext& context, const RunContext* through_perf);

// The tests that run snippets, as the other commands do. Only with `experimental` is the freeze on
// overflow tried.
std::vector<SelfTest> snippet_tests(const RunContext& context, const RunContext* through_perf,
                                    bool experimental);

}  // namespace m1pmu
