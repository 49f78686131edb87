#include "host/process.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "support/errors.h"

namespace m1pmu {
namespace {

TEST(Process, GivesOutputStatusAndEnvironment) {
  const ProcessResult result =
      run_process({"sh", "-c", "echo $HOME; echo b >&2; exit 4"}, {.environment = {"HOME=a"}});
  EXPECT_EQ(result.out, "a\n");
  EXPECT_EQ(result.err, "b\n");
  EXPECT_EQ(result.status, 4);
}

TEST(Process, IsStoppedAtItsLimits) {
  EXPECT_EQ(run_process({"sleep", "600"}, {.timeout = Seconds(0.05)}).end,
            ProcessResult::End::TimedOut);
  EXPECT_EQ(run_process({"yes"}, {.output_bytes = kMiB}).end, ProcessResult::End::TooMuchOutput);
}

TEST(Process, ChangesUserWhileOtherThreadsRun) {
  if (getuid() != 0) GTEST_SKIP() << "only root can change user";
  std::promise<void> done;
  const std::jthread other([&] { done.get_future().wait(); });
  const ProcessResult result =
      run_process({"id", "-u"}, {.timeout = Seconds(20), .account = Account{65534, 65534}});
  done.set_value();
  EXPECT_EQ(result.out, "65534\n");
}

TEST(Process, AMissingProgramIsAnError) {
  EXPECT_EQ(failure_of([] { run_process({"no-such-program"}); }).kind, ErrorKind::Command);
}

}  // namespace
}  // namespace m1pmu
