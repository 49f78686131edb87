#include "experiment/doctor/self_test.h"

#include "base/error.h"
#include "base/interrupt.h"

namespace m1pmu {

Check check_passed(std::string seen) {
  return {.status = CheckStatus::Ok, .seen = std::move(seen)};
}

Check check_skipped(std::string why) {
  return {.status = CheckStatus::Skipped, .seen = std::move(why)};
}

Check check_failed(std::string seen, CheckStatus status) {
  return {.status = status,
          .seen = std::move(seen),
          .remedy = "Report it, with the output of `m1pmu doctor --json`"};
}

Check run_self_test(const SelfTest& test) {
  throw_if_interrupted();
  Check check;
  try {
    check = test.run();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Interrupted) throw;
    check = {.status = CheckStatus::Failed, .seen = error.failure().message};
  }
  check.name = test.name;
  return check;
}

}  // namespace m1pmu
