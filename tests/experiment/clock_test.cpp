// The clock rate and preemption, on a simulated chip whose runs are given made-up times.
#include <gmock/gmock.h>

#include "analysis/overview/run_warnings.h"
#include "backend/window.h"
#include "experiment/runner/snippet_runner.h"
#include "render/format/json.h"
#include "render/results/measure.h"
#include "snippet/input/front_ends.h"
#include "tampered_backend.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Samples one run at each clock rate. A rate of 0 stands for a preempted run.
Recording sampled_at(const std::vector<double>& gigahertz, const std::string& memory) {
  double rate = 1;
  TamperedBackend backend(
      [&](const RunRequest&, Reading& reading) {
        reading.preempted = rate == 0;
        reading.time = Seconds(static_cast<double>(*reading.counts[kCycleCounter]) /
                               std::max(rate, 0.1) / 1e9);
      },
      true);
  const EventTable table(backend.chip());
  const Snippet snippet =
      parse_snippet({"load", "load.s", "//@ memory " + memory + "\nldr x0, [x28]"});
  Entry entry{.name = "load"};
  SnippetRunner runner({backend, table}, snippet, entry, Deadline(std::nullopt));
  Counts counts;
  for (const double next : gigahertz) {
    rate = next;
    runner.sample({}, counts);
  }
  return {.entries = {entry}};
}

TEST(ClockRate, WarnsWhenItMovesOnlyIfTheResultDependsOnMainMemory) {
  const std::vector<double> rising = {1, 1, 1, 1, 3, 3, 3, 3};
  const Recording recording = sampled_at(rising, "4194304");
  EXPECT_EQ(recording.entries[0].tally.clock, (ClockRate{2e9, 1e9, 3e9, 2, 4 * kMiB}));
  EXPECT_THAT(run_warnings(recording), ElementsAre(HasSubstr("load (1.00 to 3.00 GHz)")));
  EXPECT_THAT(run_warnings(sampled_at(rising, "16384")), IsEmpty());
}

TEST(ClockRate, IsNotMovedByInterrupts) {
  const Recording recording = sampled_at({3, 1, 2, 3, 3, 3, 3, 0.5}, "4194304");
  EXPECT_EQ(recording.entries[0].tally.clock.value().lowest_hz, 3e9);
  EXPECT_THAT(run_warnings(recording), IsEmpty());
}

TEST(ClockRate, IsInTheJsonOfAMeasurementOnlyWhereItWasTimed) {
  const auto exported = [](const Recording& recording) {
    return json_of(measure_row({.entry = recording.entries.data()}));
  };
  EXPECT_EQ(exported(sampled_at({3, 3, 3, 3}, "16384")).at("clock_hz"), 3e9);
  EXPECT_FALSE(exported(sampled_at({}, "16384")).contains("clock_hz"));
}

TEST(PreemptedRuns, AreCountedAndNamedInAWarning) {
  const Recording recording = sampled_at({3, 0, 0, 3}, "16384");
  EXPECT_EQ(recording.entries[0].tally.kept_preempted, 2U);
  EXPECT_THAT(run_warnings(recording), ElementsAre(HasSubstr("preempted, in load (2 runs)")));
}

TEST(TimedWindow, AddsNothingToTheCountsAndKeepsTheSnippetsRegisters) {
  const std::unique_ptr<Backend> backend = open_sim_backend({});
  const EventTable table(backend->chip());
  const Snippet snippet =
      parse_snippet({"load", "load.s", "//@ setup\nmov x0, x28\n//@ real\nldr x1, [x0]"});
  const auto instructions = [&](const Target& target) {
    Entry entry;
    SnippetRunner runner({*backend, table}, snippet, entry, Deadline(std::nullopt), target);
    return runner.run({}).counts[kInstructionCounter];
  };
  const Target plain = backend->target(Counting::WholeWindow);
  Target timed = plain;
  timed.window = timed_window(plain.window);
  EXPECT_EQ(instructions(timed), instructions(plain));
}

}  // namespace
}  // namespace m1pmu
