#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "experiment/doctor/self_test.h"
#include "pmu/driver.h"
#include "pmu/survey.h"

namespace m1pmu {

// A PMU under test: the real one, or the mock.
struct TestedPmu {
  Registers& registers;
  Spin spin;
  PmuSurvey survey;

  // Counts one call of `work`. Nothing if the run was disturbed.
  std::optional<CounterValues> count(const Selection& selection,
                                     const std::function<void()>& work) const;
};

// The tests that need only the registers. They must run in order, since they fill in `pmu.survey`.
std::vector<SelfTest> counter_tests(TestedPmu& pmu);

}  // namespace m1pmu
