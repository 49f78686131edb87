#include "analysis/programs/occasions.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "analysis/programs/gate.h"
#include "analysis/programs/stat_recording.h"
#include "base/random.h"
#include "recording/file.h"
#include "recording/line.h"

namespace m1pmu {
namespace {

struct MadeUpProgram {
  double cpu = 0.005;
  double sleep = 0;
  double threads = 1;
  double like_adds = 0.7;  // how much of a sibling thread's effect on the reference it feels
};

struct MadeUpMachine {
  double clock = 1;     // stretches all work
  double sibling = 1;   // stretches only work that fills the core
  double crowding = 0;  // the mean wait for each second on a CPU
};

MadeUpMachine random_machine(Random& random) {
  return {1 + 0.2 * random.fraction(), random.below(4) == 0 ? 1 + 0.6 * random.fraction() : 1,
          random.below(2) == 0 ? 3 * random.fraction() : 0};
}

StatSamples made_up_runs(const MadeUpProgram& program, const MadeUpMachine& machine,
                         Random& random) {
  constexpr std::size_t kRuns = 12;
  const auto jitter = [&] { return 0.99 + 0.02 * random.fraction(); };
  const auto nanoseconds = [](double seconds) { return static_cast<std::uint64_t>(seconds * 1e9); };
  CommandSamples command{"app", {}, kRuns, {{}, {}}};
  RunConditions& seen = command.conditions;
  for (std::size_t run = 0; run < kRuns; ++run) {
    const double cpu =
        program.cpu * machine.clock * std::pow(machine.sibling, program.like_adds) * jitter();
    const double awake =
        cpu / program.threads * (1 + machine.crowding * (0.4 + 0.6 * random.fraction()));
    command.metrics[0].values.push_back(awake + program.sleep);
    command.metrics[1].values.push_back(cpu);
    seen.asleep.push_back(nanoseconds(program.sleep * jitter()));
    seen.awake.push_back(nanoseconds(awake));
    seen.runnable.push_back(nanoseconds(awake * program.threads));
    seen.wakeups.push_back(1);
    seen.reference["chain"].push_back(nanoseconds(1e-4 * machine.clock * jitter()));
    seen.reference["adds"].push_back(
        nanoseconds(1e-4 * machine.clock * machine.sibling * jitter()));
  }
  return {.setting = {.cpus = {0, 1, 2, 3}, .crowding = machine.crowding},
          .metrics = {{"wall_time", MetricUnit::Seconds}, {"user_time", MetricUnit::Seconds}},
          .commands = {command}};
}

CommandSummary judged_against(const StatSamples& then, const StatSamples& now) {
  StatSummary summary = summarize_stat(now, &then);
  apply_gate(summary, 0.05);
  return summary.commands.front();
}

constexpr int kGateTrials = 100;

int failures_on_random_machines(const MadeUpProgram& then, const MadeUpProgram& now) {
  Random random(7);
  int failures = 0;
  for (int trial = 0; trial < kGateTrials; ++trial) {
    const StatSamples stored = made_up_runs(then, random_machine(random), random);
    const StatSamples fresh = made_up_runs(now, random_machine(random), random);
    failures += judged_against(stored, fresh).verdict == GateVerdict::Fail ? 1 : 0;
  }
  return failures;
}

TEST(StoredRuns, NeitherDriftNorOtherWorkFailsAnUnchangedCommand) {
  for (const MadeUpProgram& program : std::vector<MadeUpProgram>{
           {}, {.like_adds = 0}, {.like_adds = 1}, {.threads = 4}, {.sleep = 0.02}}) {
    EXPECT_EQ(failures_on_random_machines(program, program), 0);
  }
}

TEST(StoredRuns, TwiceTheWorkOrAnAddedSleepFailsOnAnyMachine) {
  EXPECT_EQ(failures_on_random_machines({}, {.cpu = 0.01}), kGateTrials);
  EXPECT_EQ(failures_on_random_machines({.threads = 4}, {.cpu = 0.01, .threads = 4}), kGateTrials);
  EXPECT_EQ(failures_on_random_machines({}, {.sleep = 0.005}), kGateTrials);
  EXPECT_EQ(failures_on_random_machines({.sleep = 0.1}, {.sleep = 0.12}), kGateTrials);
}

TEST(StoredRuns, ASteadyMachineShowsASmallChangeInWallTimeWhateverItsClock) {
  Random random(1);
  for (const double clock : {0.5, 1.0, 2.0}) {
    const StatSamples then = made_up_runs({}, {}, random);
    const CommandSummary command =
        judged_against(then, made_up_runs({.cpu = 0.0055}, {.clock = clock}, random));
    EXPECT_EQ(command.verdict, GateVerdict::Fail);
    EXPECT_EQ(command.figure->measure, GateMeasure::WallTime);
    EXPECT_NEAR(command.figure->change.value, 0.1, 0.015);
  }
}

TEST(StoredRuns, AMachineThatIsSlowPartOfTheTimeFailsNothing) {
  Random random(6);
  const StatSamples then = made_up_runs({}, {}, random);
  // A sibling thread doubles one short reference in six, and so lengthens every run by a sixth.
  StatSamples now = made_up_runs({.cpu = 0.005 * 7 / 6}, {}, random);
  Samples& adds = now.commands.front().conditions.reference["adds"];
  for (std::size_t i = 0; i < adds.size(); i += 6) adds[i] *= 2;
  EXPECT_EQ(judged_against(then, now).verdict, GateVerdict::Undecided);
}

TEST(StoredRuns, WhatTheMachineDidIsNotCalledSignificant) {
  Random random(2);
  const StatSamples then = made_up_runs({}, {}, random);
  const CommandSummary command =
      judged_against(then, made_up_runs({}, {.clock = 1.4, .crowding = 2}, random));
  EXPECT_EQ(command.verdict, GateVerdict::Pass);
  EXPECT_EQ(command.figure->measure, GateMeasure::CpuAndSleep);
  for (const std::optional<MetricSummary>& time : command.metrics)
    EXPECT_FALSE(time->delta->significant());
}

TEST(StoredRuns, AChangeOfThreadsIsJudgedOnAQuietMachineAndUndecidedOnABusyOne) {
  Random random(3);
  const auto verdict = [&](const MadeUpProgram& then, const MadeUpProgram& now, double crowding) {
    const StatSamples stored = made_up_runs(then, {.crowding = crowding}, random);
    return judged_against(stored, made_up_runs(now, {.crowding = crowding}, random)).verdict;
  };
  EXPECT_EQ(verdict({.threads = 2}, {}, 0), GateVerdict::Fail);
  EXPECT_EQ(verdict({.threads = 2}, {}, 3), GateVerdict::Undecided);
  EXPECT_EQ(verdict({}, {.cpu = 0.006, .threads = 2}, 0), GateVerdict::Pass);
  EXPECT_EQ(verdict({}, {.cpu = 0.006, .threads = 2}, 3), GateVerdict::Undecided);
}

TEST(StoredRuns, WithNoReferenceOnlyALargeChangeOrASleepFails) {
  Random random(4);
  const auto verdict = [&](double crowding_then, const MadeUpProgram& program,
                           const MadeUpMachine& machine) {
    StatSamples then = made_up_runs({}, {.crowding = crowding_then}, random);
    then.commands.front().conditions = {};
    return judged_against(then, made_up_runs(program, machine, random)).verdict;
  };
  EXPECT_EQ(verdict(0, {}, {}), GateVerdict::Pass);
  EXPECT_EQ(verdict(0, {}, {.crowding = 3}), GateVerdict::Pass);
  EXPECT_EQ(verdict(0, {}, {.clock = 1.4}), GateVerdict::Undecided);
  EXPECT_EQ(verdict(0, {.cpu = 0.01}, {.crowding = 3}), GateVerdict::Fail);
  EXPECT_EQ(verdict(3, {.cpu = 0.01}, {}), GateVerdict::Fail);
  EXPECT_EQ(verdict(0, {.sleep = 0.001}, {}), GateVerdict::Fail);
}

TEST(StoredRuns, KeepTheirConditionsInARecording) {
  Random random(5);
  const StatSamples samples = made_up_runs({.sleep = 0.001}, {}, random);
  const Recording recording = record_stat(samples);
  const std::string text = encode_line(recording.source) + encode_line(recording.entries.front());
  const StatSamples read = recorded_stat(parse_recording(text, "").parts.at(0)).value();
  EXPECT_TRUE(read.commands.front().conditions == samples.commands.front().conditions);
}

}  // namespace
}  // namespace m1pmu
