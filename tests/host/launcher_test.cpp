#include "host/launcher.h"

#include <gmock/gmock.h>
#include <sched.h>

#include <cerrno>
#include <csignal>

#include "support/files.h"

namespace m1pmu {
namespace {

Executable shell_program(const std::string& script) { return {"/bin/sh", {"sh", "-c", script}}; }

TEST(Launcher, TellsAChildsSleepFromItsWork) {
  Launcher launcher({shell_program("sleep 0.2; true"),
                     shell_program("(i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done); true")},
                    {.watch_tasks = true});
  EXPECT_GT(launcher.run(0).tasks.asleep.count(), 0);
  const TaskTimes working = launcher.run(1).tasks;
  EXPECT_GT(working.awake.count(), working.asleep.count());
  EXPECT_GE(working.runnable.count(), working.awake.count());
}

TEST(Launcher, TellsHowEachProgramEnded) {
  Launcher launcher({shell_program("exit 3"), shell_program("kill -TERM $$"), {"/", {"/"}}}, {});
  const auto ending = [&](std::size_t program) {
    const ProgramRun run = launcher.run(program);
    return std::pair(run.end, run.status);
  };
  EXPECT_EQ(ending(0), std::pair(ProgramRun::End::Exited, 3));
  EXPECT_EQ(ending(1), std::pair(ProgramRun::End::Signalled, SIGTERM));
  EXPECT_EQ(ending(2), std::pair(ProgramRun::End::NotStarted, EACCES));
}

TEST(Launcher, StopsAProgramAtTheTimeoutAndRunsTheNext) {
  Launcher launcher({shell_program("sleep 100"), shell_program("")}, {.timeout = Seconds(1)});
  EXPECT_EQ(launcher.run(0).end, ProgramRun::End::TimedOut);
  EXPECT_EQ(launcher.run(1).end, ProgramRun::End::Exited);
}

TEST(Launcher, ReportsEachRunsOwnPeakMemory) {
  Launcher launcher(
      {shell_program("dd if=/dev/zero of=/dev/null bs=64M count=1; true"), shell_program("")}, {});
  EXPECT_GT(launcher.run(0).peak_rss_bytes, 60 * kMiB);
  EXPECT_LT(launcher.run(1).peak_rss_bytes, 48 * kMiB);
}

TEST(Launcher, DoesNotAddItsCallersMemory) {
  const std::vector<char> ballast(64 * kMiB, 1);
  EXPECT_LT(Launcher({shell_program("")}, {}).run(0).peak_rss_bytes, ballast.size() / 8);
}

TEST(Launcher, KillsWhatAProgramLeavesRunning) {
  const Scratch scratch;
  const std::string save_id = " & echo $! >" + scratch.path("id");
  Launcher launcher(
      {shell_program("sleep 100" + save_id), shell_program("setsid sleep 100" + save_id),
       shell_program("sleep 100" + save_id + "; wait"), shell_program("true & wait")},
      {.timeout = Seconds(1)});
  for (const std::size_t program : {0, 1, 2}) {
    const ProgramRun run = launcher.run(program);
    EXPECT_TRUE(program == 2 ? run.end == ProgramRun::End::TimedOut : run.left_processes);
    EXPECT_EQ(kill(std::stoi(scratch.read("id")), 0), -1) << program;
  }
  EXPECT_FALSE(launcher.run(3).left_processes);
}

TEST(Launcher, KeepsProgramsToTheirCpus) {
  const Scratch scratch;
  const int cpu = sched_getcpu();
  const std::string script = "grep Cpus_allowed_list /proc/self/status >" + scratch.path("cpus");
  Launcher({shell_program(script)}, {.cpus = {cpu}}).run(0);
  EXPECT_EQ(scratch.read("cpus"), "Cpus_allowed_list:\t" + std::to_string(cpu) + "\n");
}

}  // namespace
}  // namespace m1pmu
