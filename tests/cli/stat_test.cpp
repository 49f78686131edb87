#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(StatCommand, KeepsItsJsonKeys) {
  const nlohmann::json document =
      run_cli({"stat", "--time-only", "--runs", "6", "--json", "true", "ls"}).json();
  EXPECT_THAT(keys_of(document), ElementsAre("results", "source"));
  EXPECT_THAT(keys_of(document["source"]),
              ElementsAre("backend", "chip", "core", "cpus", "kernel", "passes"));
  const nlohmann::json& result = document["results"][1];
  EXPECT_THAT(keys_of(result), ElementsAre("metrics", "name", "runs", "status"));
  EXPECT_THAT(keys_of(result["metrics"]),
              ElementsAre("peak_rss", "system_time", "user_time", "wall_time"));
  EXPECT_THAT(keys_of(result["metrics"]["wall_time"]),
              ElementsAre("counted", "coverage", "delta", "interval", "max", "mean", "median",
                          "min", "outliers", "ratio", "significant", "stddev", "unit"));
}

TEST(StatCommand, WarmsUpAndThenRunsTheCommandsInMirroredTurns) {
  const Scratch scratch;
  const CliResult result = run_cli(
      {"stat", "--time-only", "-r", "6", "-w", "1", "--shell", "printf a >>log", "printf b >>log"},
      {.folder = scratch.path()});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(scratch.read("log"), ::testing::MatchesRegex("ab(abba|baab){3}"));
}

TEST(StatCommand, UsesNoShellUnlessAsked) {
  const CliResult result =
      run_cli({"stat", "--time-only", "-r", "1", "--show-output", "echo '$0  x' | cat"});
  EXPECT_THAT(result.err, HasSubstr("$0  x | cat\n"));
  EXPECT_THAT(result.err, HasSubstr("add --shell"));
}

TEST(StatCommand, GivesEachFailingCommandItsOwnErrorAndMeasuresTheRest) {
  const CliResult result = run_cli({"stat", "--time-only", "-r", "2", "--timeout", "1", "--json",
                                    "no-such-program", "false", "echo 'a", "sleep 50", "true"});
  EXPECT_EQ(result.status, 1);
  const nlohmann::json results = result.json()["results"];
  EXPECT_THAT(results[0]["error"]["message"].get<std::string>(), HasSubstr("not found"));
  EXPECT_THAT(results[1]["error"]["message"].get<std::string>(), HasSubstr("status 1"));
  EXPECT_THAT(results[2]["error"]["message"].get<std::string>(), HasSubstr("no closing"));
  EXPECT_EQ(results[3]["error"]["kind"], "timeout");
  EXPECT_EQ(results[4]["runs"], 2);
  EXPECT_TRUE(results[4]["metrics"]["wall_time"]["delta"].is_null());
}

TEST(StatCommand, CountsTheMemoryAndEventsOfChildren) {
  const CliResult result = run_cli({"stat", "-r", "6", "-e", "page-faults", "--json", "--shell",
                                    ":", "dd if=/dev/zero of=/dev/null bs=16M count=1; ls; ls; :"});
  const nlohmann::json metrics = result.json()["results"][1]["metrics"];
  EXPECT_GT(metrics["peak_rss"]["min"], 15 * kMiB);
  EXPECT_EQ(metrics["peak_rss"]["significant"], true);
  if (metrics["page-faults"]["counted"] == false) GTEST_SKIP() << "perf is not permitted here";
  EXPECT_GT(metrics["page-faults"]["ratio"], 3);
}

TEST(StatCommand, PrintsWhatItHasWhenInterrupted) {
  // On its third run the command interrupts m1pmu, which is its parent's parent.
  const Scratch scratch;
  const std::string command =
      "echo >>log; [ $(wc -l <log) -lt 3 ] || { kill -INT $(cut -d' ' -f4 /proc/$PPID/stat); "
      "exec sleep 50; }";
  const CliResult result =
      run_cli({"stat", "--time-only", "-r", "100", "--json", "--shell", command},
              {.folder = scratch.path()});
  EXPECT_EQ(result.status, 130);
  EXPECT_EQ(result.json()["results"][0]["runs"], 2);
}

TEST(StatCommand, SaysOnceThatACommandLeavesProcessesRunning) {
  const CliResult result =
      run_cli({"stat", "--time-only", "-r", "3", "--shell", "sleep 20 & true"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("leaves processes running"));
  EXPECT_EQ(result.err.find("leaves"), result.err.rfind("leaves"));
}

TEST(StatCommand, TakesAllThatFollowsTwoDashesAsOneCommand) {
  const CliResult result =
      run_cli({"stat", "--time-only", "--json", "--show-output", "test -d /", "-r", "1", "--",
               "printf", "<%s>", "1000", "-r", "a b", "", "it's", "[0-9,]", "*", "--", "stat"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "<1000><-r><a b><><it's><[0-9,]><*><--><stat>");
  ASSERT_EQ(result.json()["results"].size(), 2U);
  EXPECT_EQ(result.json()["results"][0]["name"], "test -d /");
  EXPECT_THAT(run_cli({"stat", "--time-only", "--", "ls -l"}).out, HasSubstr("After `--` come"));
}

TEST(StatCommand, WarnsOfAPatternOrAVariableAsOfAPipe) {
  for (const char* command : {"echo *.log", "echo $HOME", "echo a | cat"}) {
    EXPECT_THAT(run_cli({"stat", "--time-only", "-q", "-r", "1", command}).err,
                HasSubstr("add --shell"));
  }
  for (const char* command : {"~/no-such-app", "$PWD/app", "A=/b true", "A=1 true"}) {
    EXPECT_THAT(run_cli({"stat", "--time-only", "-r", "1", command}).out, HasSubstr("--shell"));
  }
  EXPECT_EQ(run_cli({"stat", "--time-only", "-r", "1", "--shell", "--", "false | true"}).status, 0);
}

TEST(StatCommand, RunsWhereAMemfdIsNotExecutableByDefault) {
  // The setting belongs to a PID namespace, so the machine's own is left as it is.
  if (!find_program("unshare")) GTEST_SKIP() << "unshare is not installed";
  const ProcessResult result = run_process(
      {"unshare", "--pid", "--fork", "sh", "-c",
       "echo 1 >/proc/sys/vm/memfd_noexec && echo set && \"$0\" stat --time-only -r 1 true",
       built_tool()});
  if (!result.out.starts_with("set")) GTEST_SKIP() << "it takes root and Linux 6.3";
  EXPECT_TRUE(result.succeeded()) << result.err;
}

TEST(StatCommand, ShowsHowToQuoteACommandThatCameAsSeveralWords) {
  EXPECT_THAT(run_cli({"stat", "--time-only", "-r", "1", "ls", "/"}).out,
              HasSubstr("m1pmu stat 'ls /'"));
}

TEST(StatCommand, AdvisesOnlyOptionsThatItHas) {
  const CliResult result = run_cli({"stat", "--chip", "m1", "-r", "1", "true"});
  if (result.status == 0) GTEST_SKIP() << "this is an M1";
  EXPECT_THAT(result.err, HasSubstr("Leave --chip out"));
  EXPECT_THAT(result.err, ::testing::Not(HasSubstr("--backend")));
}

TEST(StatCommand, RefusesCountsAndTimesThatMakeNoSense) {
  for (const char* option : {"--runs=0", "--runs=-1", "--duration=0", "--duration=nan",
                             "--warmup=-1", "--cpu=100000", "--events=nonsense"}) {
    EXPECT_EQ(run_cli({"stat", option, "true"}).status, 2) << option;
  }
}

}  // namespace
}  // namespace m1pmu
