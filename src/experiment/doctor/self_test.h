#pragma once

#include <functional>
#include <string>

#include "analysis/overview/checkup.h"

namespace m1pmu {

// A self-test. It fills in all of its Check but the name.
struct SelfTest {
  std::string name;
  std::function<Check()> run;
};

Check check_passed(std::string seen);
Check check_skipped(std::string why);
// Its remedy is to report it: a self-test fails only where the PMU is not as documented.
Check check_failed(std::string seen, CheckStatus status = CheckStatus::Failed);

// An error is a failed check, unless it is Interrupted.
Check run_self_test(const SelfTest& test);

}  // namespace m1pmu
