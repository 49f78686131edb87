#pragma once

#include <functional>
#include <string>

#include "analysis/overview/checkup.h"

namespace m1pmu {

// A test of one fact about the PMU that the public sources only imply or leave open. `run` fills in
// all of the Check but its name.
struct SelfTest {
  std::string name;
  std::function<Check()> run;
};

Check check_passed(std::string seen);
Check check_skipped(std::string why);
// The remedy is to report it, since a self-test fails only where the PMU differs from its public
// descriptions.
Check check_failed(std::string seen, CheckStatus status = CheckStatus::Failed);

// Runs the test, and turns any error but Interrupted into a failed check.
Check run_self_test(const SelfTest& test);

}  // namespace m1pmu
