#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

CliResult timeline_on_sim(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"timeline", "--backend", "sim"});
  return run_cli(std::move(arguments));
}

TEST(TimelineCommand, WrongPathLoadsIssueAndNeverRetire) {
  for (const char* chip : {"m1", "m4"}) {
    for (const char* core : {"p", "e"}) {
      const CliResult run =
          timeline_on_sim({"wrong-path-loads", "--chip", chip, "--core", core, "--json"});
      ASSERT_EQ(run.status, 0) << run.err;
      const auto series = run.json()["results"][0]["series"];
      EXPECT_EQ(find_by(series, "name", "INST_INT_LD")["points"].back()["max"], 2);
      EXPECT_EQ(find_by(series, "name", "LD_UNIT_UOP")["points"].back()["min"], 14);
    }
  }
}

TEST(TimelineCommand, LoadsInTheShadowOfAFaultIssueBeforeItAndNeverRetire) {
  for (const char* core : {"p", "e"}) {
    const CliResult run =
        timeline_on_sim({"fault-shadow", "--core", core, "--samples", "1", "--json"});
    ASSERT_EQ(run.status, 0) << run.err;
    const auto series = run.json()["results"][0]["series"];
    const auto issued = find_by(series, "name", "LD_UNIT_UOP")["points"];
    const auto retired = find_by(series, "name", "INST_INT_LD")["points"];
    const auto faults = find_by(series, "name", "MMU_VIRTUAL_MEMORY_FAULT_NONSPEC")["points"];
    std::size_t taken = 0;
    while (faults.at(taken)["max"] == 0) ++taken;
    EXPECT_EQ(issued.at(taken - 1)["min"], 13);
    EXPECT_EQ(retired.at(taken)["max"], 0);
    EXPECT_EQ(issued.back()["min"], 15);
    EXPECT_EQ(retired.back()["max"], 2);
    EXPECT_EQ(faults.back()["mean"], 1);
  }
}

TEST(TimelineCommand, CyclesAndSamplesBoundTheWorkAndItsJsonIsPinned) {
  const CliResult run =
      timeline_on_sim({"wrong-path-loads", "--cycles", "30:39", "--samples", "2", "--json"});
  const auto result = run.json()["results"][0];
  EXPECT_THAT(keys_of(result), ElementsAre("assumptions", "name", "per_cycle", "repetition",
                                           "repetitions", "runs", "series", "status", "warnings"));
  EXPECT_THAT(keys_of(result["series"][0]), ElementsAre("id", "name", "points"));
  const auto points = result["series"][0]["points"];
  EXPECT_THAT(keys_of(points[0]), ElementsAre("cycle", "max", "mean", "min"));
  EXPECT_EQ(points.size(), 10);
  EXPECT_EQ(points.front()["cycle"], 30);
  EXPECT_EQ(points.back()["cycle"], 39);
  EXPECT_LT(result["runs"], 50);
}

TEST(TimelineCommand, ALoopDrawsNoStallAndNoBranchOfItsOwn) {
  const Scratch scratch;
  const std::string file =
      scratch.write("loop.s", "//@ unroll 1\n//@ iterations 100\nmul x0, x0, x0");
  const auto series =
      timeline_on_sim({file, "-e", "instructions,inst_branch", "--cycles", "90:270:60", "--json"})
          .json()["results"][0]["series"];
  ASSERT_EQ(series[0]["points"].size(), 4U);
  for (const auto& point : series[0]["points"]) {
    EXPECT_NEAR(point["mean"].get<double>(), (point["cycle"].get<double>() - 30) / 3, 3);
  }
  for (const auto& point : series[1]["points"]) EXPECT_LE(point["mean"].get<double>(), 1);
}

TEST(TimelineCommand, PerCycleShowsTheWidthOfTheCore) {
  const Scratch scratch;
  const std::string file = scratch.write("adds.s", ".rept 90\nadd x0, x1, x2\n.endr\n");
  for (const auto& [core, pipes] : {std::pair("p", 6), std::pair("e", 3)}) {
    const auto result =
        timeline_on_sim({file, "-e", "schedule_uop", "--per-cycle", "--core", core, "--json"})
            .json();
    double most = 0;
    for (const auto& point : result["results"][0]["series"][0]["points"]) {
      most = std::max(most, point["mean"].get<double>());
    }
    EXPECT_EQ(most, pipes);
  }
}

TEST(TimelineCommand, DrawsInTheTerminalAndAsSvgAndAnalyzeAgrees) {
  const Scratch scratch;
  const std::string recording = scratch.path("timeline.jsonl");
  const CliResult run = timeline_on_sim(
      {"wrong-path-loads", "--log", "--svg", scratch.path("plot.svg"), "-o", recording});
  for (const char* part : {"SIMULATED", "LD_UNIT_UOP", "measured cycles"}) {
    EXPECT_THAT(run.out, HasSubstr(part));
    EXPECT_THAT(scratch.read("plot.svg"), HasSubstr(part));
  }
  EXPECT_EQ(run_cli({"analyze", recording, "--log"}).out, run.out);
}

TEST(TimelineCommand, EachEventHasItsOwnPlotAndOnlyPlotsLeaveOutTheLeadIn) {
  const Scratch scratch;
  const std::string recording = scratch.path("timeline.jsonl");
  const CliResult run = timeline_on_sim(
      {"wrong-path-loads", "--samples", "3", "--svg", scratch.path("plot.svg"), "-o", recording});
  const auto series = run_cli({"analyze", recording, "--json"}).json()["results"][0]["series"];
  int empty = 0;
  while (series[0]["points"][empty]["max"] == 0) ++empty;
  EXPECT_EQ(series[0]["points"][0]["cycle"], 1);
  EXPECT_GT(empty, 20);
  for (const std::string& drawn : {run.out, scratch.read("plot.svg")}) {
    for (const auto& one : series)
      EXPECT_THAT(drawn, HasSubstr(one["name"].get<std::string>() + " so far"));
    EXPECT_THAT(drawn, HasSubstr("no events in the first " + std::to_string(empty)));
  }
  EXPECT_THAT(run.out, testing::Not(HasSubstr("#")));
  // The loads issue at once, so their line leaves zero at the left edge.
  EXPECT_THAT(run.out, testing::ContainsRegex(" 0 ┤\\*\n"));
}

TEST(TimelineCommand, AnEndlessSnippetAndOneTooLargeFailAndTheNextRuns) {
  const Scratch scratch;
  const CliResult run =
      timeline_on_sim({scratch.write("endless.s", "1: b 1b\n"),
                       scratch.write("huge.s", "//@ memory 4096GiB\nnop\n"),
                       scratch.write("fine.s", "nop\n"), "--timeout", "1", "--json"});
  EXPECT_EQ(run.status, 1);
  const auto results = run.json()["results"];
  EXPECT_EQ(results[0]["error"]["kind"], "timeout");
  EXPECT_EQ(results[1]["error"]["kind"], "limit");
  EXPECT_EQ(results[2]["series"][0]["points"].back()["mean"], 1);
}

TEST(TimelineCommand, RefusesBeforeAnythingRuns) {
  const Scratch scratch;
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"--backend", "native"}, "--experimental"},
      {{"--backend", "perf"}, "perf cannot freeze"},
      {{"--backend", "sim", "--scramble", "1"}, "in no table"},
      {{"--backend", "sim", "--cycles", "90:10"}, "reversed"},
      {{"--backend", "sim", "--cycles", "1:1000000000"}, "more than 10000 points"},
      {{"--backend", "sim", "--samples", "0"}, "--samples"},
  };
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.begin(),
                     {"timeline", "wrong-path-loads", "-o", scratch.path("never")});
    const CliResult run = run_cli(arguments);
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("never"))) << message;
  }
}

}  // namespace
}  // namespace m1pmu
