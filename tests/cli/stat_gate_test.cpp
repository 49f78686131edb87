#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::HasSubstr;

// A stored run of `true` on another machine, in which every run took this long.
std::string stored_true(const Scratch& scratch, const std::string& nanoseconds) {
  return scratch.write(
      nanoseconds + ".jsonl",
      R"({"m1pmu_recording":2,"backend":"perf","chip":"other","core":"any","machine":{"kernel":"2.6"}})"
      "\n"
      R"({"kind":"program","name":"true","runs":9,"program":[{"name":"wall_time","unit":"ns","samples":")" +
          nanoseconds + "*9\"}]}\n");
}

TEST(StatGate, AnalyzePrintsWhatStatPrinted) {
  const Scratch scratch;
  for (const char* format : {"-q", "--json", "--csv", "--markdown"}) {
    const CliResult run = run_cli({"stat", "--topdown", "-r", "2", "true", "true", "false", format,
                                   "--force", "-o", scratch.path("out")});
    const CliResult again = run_cli({"analyze", scratch.path("out"), format});
    EXPECT_THAT(run.out, HasSubstr("wall_time"));
    EXPECT_EQ(again.out, run.out);
    EXPECT_EQ(again.status, 1);
  }
}

TEST(StatGate, TheStatusSaysWhetherACommandIsSlowerThanItsBaseline) {
  const Scratch scratch;
  const auto against = [&](const std::string& nanoseconds) {
    return run_cli({"stat", "--time-only", "-r", "6", "true", "--json", "--fail-above", "5%",
                    "--baseline", stored_true(scratch, nanoseconds)});
  };
  const CliResult slower = against("1000");
  EXPECT_EQ(slower.status, 1);
  EXPECT_EQ(slower.json()["results"][0]["gate"], "fail");
  EXPECT_THAT(slower.err, HasSubstr("'true' is over 5% slower than its baseline"));
  EXPECT_THAT(slower.err, HasSubstr("in wall time, allowing for an assumed drift"));
  EXPECT_THAT(slower.err, HasSubstr("does not say how fast the machine was"));
  const auto figure = slower.json()["results"][0]["gate_figure"];
  EXPECT_EQ(figure["measure"], "wall_time");
  EXPECT_GT(figure["interval"][0], 0.05);
  EXPECT_TRUE(figure["drift"].is_null());
  const CliResult faster = against("60000000000");
  EXPECT_EQ(faster.status, 0);
  EXPECT_EQ(faster.json()["results"][0]["baseline"], "true");
  EXPECT_THAT(faster.err, HasSubstr("kernel: 2.6 then"));
}

TEST(StatGate, ABaselineOfThisMachineGetsNoWarningAndIsNeverReplaced) {
  const Scratch scratch;
  const std::string kept = scratch.path("kept");
  run_cli({"stat", "--time-only", "-r", "2", "true", "-o", kept});
  EXPECT_EQ(run_cli({"stat", "--time-only", "-r", "2", "true", "--baseline", kept}).err, "");
  EXPECT_EQ(run_cli({"stat", "true", "--baseline", kept, "-o", kept, "--force"}).status, 2);
}

TEST(StatGate, ASleepInAChildFailsAgainstRunsThatItStored) {
  const Scratch scratch;
  const std::string kept = scratch.path("kept");
  run_cli({"stat", "--time-only", "-r", "5", "--shell", "sleep 0; true", "-o", kept});
  const CliResult result = run_cli({"stat", "--time-only", "-r", "5", "--shell", "sleep 0.2; true",
                                    "--baseline", kept, "--fail-above", "5%"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("a measured drift"));
}

TEST(StatGate, RefusesAGateThatCouldNeverFail) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"stat", "true", "--fail-above", "5%"}, "nothing to compare"},
      {{"stat", "true", "ls", "-r", "4", "--fail-above", "5%"}, "--runs 5 or more"},
      {{"stat", "true", "ls", "--time-only", "--fail-above", "cycles=1%"}, "not counted"},
      {{"stat", "true", "ls", "--fail-above", "0.05"}, "not a percentage"}};
  for (const auto& [arguments, message] : cases) {
    const CliResult result = run_cli(arguments);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(StatGate, ACommandStaysTextInMarkdown) {
  const std::string out =
      run_cli({"stat", "--time-only", "-r", "1", "--markdown", "--shell", "true '<b>' | true"}).out;
  EXPECT_THAT(out, HasSubstr("| true '&lt;b&gt;' \\| true | 1 |"));
  EXPECT_THAT(out, ::testing::Not(HasSubstr("<b>")));
}

}  // namespace
}  // namespace m1pmu
