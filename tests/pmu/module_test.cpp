#include "pmu/module.h"

#include <gmock/gmock.h>

#include <cerrno>
#include <csignal>
#include <set>

#include "kmod/m1pmu_uapi.h"
#include "pmu/hardware_registers.h"
#include "support/made_up_machine.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

std::string why_unopened(const MadeUpMachine& machine, int error = ENOENT) {
  return module_open_error(error, machine.topology(), machine.path()).what();
}

TEST(Module, AMissingDeviceIsExplainedByWhatTheMachineIs) {
  const MadeUpMachine machine;
  machine.add_cpu(0, 0x410fd0b1);
  EXPECT_THAT(why_unopened(machine), HasSubstr("no Apple CPU"));
  machine.add_cpu(0, kFirestormMidr);
  EXPECT_THAT(why_unopened(machine), HasSubstr("virtual machine"));
  machine.become_m1();
  EXPECT_THAT(why_unopened(machine), HasSubstr("sudo insmod"));
  EXPECT_THAT(why_unopened(machine), testing::Not(HasSubstr("force=1")));
  machine.add_cpu(0, 0x610f0fe0);
  EXPECT_THAT(why_unopened(machine), HasSubstr("force=1"));
  machine.write("sys/module/m1pmu/refcnt", "0");
  EXPECT_THAT(why_unopened(machine), HasSubstr("container"));
  EXPECT_THAT(why_unopened(machine, EACCES), HasSubstr("udev"));
}

TEST(Module, EveryRefusalAndLossHasItsOwnMessage) {
  std::vector<Error> errors = {module_version_error(-1), module_version_error(99)};
  for (const int error : {EPROTO, EINVAL, EPERM, EALREADY, ENXIO, EXDEV, EOPNOTSUPP, EBUSY,
                          EADDRINUSE, ECANCELED, EIO}) {
    errors.push_back(lease_refusal(error, 5, {}));
  }
  for (const unsigned state :
       {M1PMU_STATE_HELD, M1PMU_STATE_CLOSED, M1PMU_STATE_EXITED, M1PMU_STATE_MIGRATED,
        M1PMU_STATE_OFFLINE, M1PMU_STATE_EVICTED, M1PMU_STATE_ACCESS_LOST}) {
    errors.push_back(lease_loss(state, 5));
  }
  std::set<std::string> messages;
  for (const Error& error : errors) {
    EXPECT_EQ(error.kind(), ErrorKind::Access);
    EXPECT_TRUE(messages.insert(error.what()).second) << error.what();
  }
}

TEST(Module, ARefusedUserLearnsWhoTheOwnerIs) {
  EXPECT_THAT(lease_refusal(EPERM, 0, {.owner = 1234}).what(),
              testing::AllOf(HasSubstr("uid 1234"), HasSubstr("owner=")));
}

volatile std::sig_atomic_t illegal_instructions = 0;

TEST(RefusedAccessGuard, OtherIllegalInstructionsReachTheProgramsOwnHandler) {
  void (*const handler)(int) = [](int) { illegal_instructions = illegal_instructions + 1; };
  const auto before = std::signal(SIGILL, handler);
  {
    const RefusedAccessGuard outer;
    { const RefusedAccessGuard inner; }
    std::raise(SIGILL);
  }
  EXPECT_EQ(illegal_instructions, 1);
  EXPECT_EQ(std::signal(SIGILL, before), handler);
}

TEST(RefusedAccessGuard, OtherIllegalInstructionsStillEndAProgramWithoutOne) {
  const auto raise_guarded = [] {
    std::signal(SIGILL, SIG_DFL);
    const RefusedAccessGuard guard;
    std::raise(SIGILL);
  };
  EXPECT_EXIT(raise_guarded(), testing::KilledBySignal(SIGILL), "");
}

}  // namespace
}  // namespace m1pmu
