#include <gmock/gmock.h>

#include <filesystem>

#include "support/cli.h"
#include "support/corpus.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Ten more multiplications from N = 38 on.
constexpr const char* kStepAfter37 = R"(//@ param N=1 10:100:10
//@ unroll 1
//@ iterations 20
    mul x0, x0, x0
    .if N > 37
    .rept 10
    mul x0, x0, x0
    .endr
    .endif
)";

CliResult scan_on_sim(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"scan", "--backend", "sim"});
  return run_cli(std::move(arguments));
}

TEST(ScanCommand, RefinesAKneeAndPinsItsJson) {
  const Scratch scratch;
  const CliResult run = scan_on_sim({scratch.write("step.s", kStepAfter37), "--json"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(keys_of(run.json()), ElementsAre("results", "source"));
  const auto result = run.json()["results"][0];
  EXPECT_THAT(keys_of(result),
              ElementsAre("assumptions", "event", "knees", "name", "parameter", "points",
                          "repetition", "runs", "status", "unit", "warnings"));
  EXPECT_THAT(keys_of(result["points"][0]), ElementsAre("at", "events", "status", "value"));
  EXPECT_THAT(keys_of(result["points"][0]["events"][0]),
              ElementsAre("id", "interval", "name", "value"));
  ASSERT_EQ(result["knees"].size(), 1);
  EXPECT_THAT(keys_of(result["knees"][0]), ElementsAre("after", "at", "before", "interval"));
  EXPECT_EQ(result["knees"][0]["at"], 37);
  EXPECT_EQ(result["knees"][0]["interval"], nlohmann::json({37, 38}));
}

TEST(ScanCommand, TakesARangeAndTheKneesOfTheFirstEvent) {
  const Scratch scratch;
  const std::string file = scratch.write("step.s", kStepAfter37);
  const auto scan = [&](const std::string& events) {
    return scan_on_sim({file, "--param", "n=8:128:x2", "-e", events, "--no-refine", "--json"})
        .json()["results"][0];
  };
  EXPECT_EQ(scan("instructions")["points"].size(), 5);
  EXPECT_EQ(scan("instructions")["points"][4]["value"], 11);
  EXPECT_EQ(scan("instructions")["knees"][0]["at"], 32);
  EXPECT_EQ(scan("inst_int_ld,instructions")["knees"].size(), 0);
}

// x1 is the number of runs since the code was loaded.
const std::string kCountsItsRuns = R"(//@ unroll 1
//@ iterations 20
//@ memory 16KiB
//@ setup
    ldr x1, [x28]
    add x1, x1, #1
    str x1, [x28]
//@ real
)";

TEST(ScanCommand, FollowsTheLowerOfTwoModesAndSaysSo) {
  const Scratch scratch;
  const std::string file = scratch.write("modes.s", kCountsItsRuns + R"(
    tbnz x1, #0, 1f
    .rept 10 & (N > 30)
    nop
    .endr
1:  .rept 30 & (N > 70)
    nop
    .endr
)");
  const CliResult run =
      scan_on_sim({file, "--param", "N=10:100:10", "-e", "instructions", "--samples", "9"});
  EXPECT_THAT(run.out, HasSubstr("knee at N = 70,"));
  EXPECT_THAT(run.out, testing::Not(HasSubstr("knee at N = 30,")));
  EXPECT_THAT(run.out, HasSubstr("N = 40 .. 100, so the curve follows the lower runs"));
}

TEST(ScanCommand, TakesOffTheHarnessOfEachPoint) {
  const Scratch scratch;
  const std::string file = scratch.write("turns.s", "//@ unroll 1\n//@ iterations N\nnop\n");
  const auto result =
      scan_on_sim({file, "--param", "N=1:9:4", "-e", "instructions", "--json"}).json();
  ASSERT_EQ(result["results"][0]["points"].size(), 3);
  for (const auto& point : result["results"][0]["points"]) EXPECT_EQ(point["value"], 1);
}

TEST(ScanCommand, DrawsInTheTerminalAndAsSvgAndAnalyzeAgrees) {
  const Scratch scratch;
  const std::string recording = scratch.path("scan.jsonl");
  const CliResult run = scan_on_sim(
      {scratch.write("a<b.s", kStepAfter37), "--svg", scratch.path("plot.svg"), "-o", recording});
  EXPECT_THAT(run.out, HasSubstr("SIMULATED"));
  EXPECT_THAT(run.out, HasSubstr("knee at N = 37"));
  for (const char* part : {"SIMULATED", "a&lt;b", "knee at 37", "<polyline"}) {
    EXPECT_THAT(scratch.read("plot.svg"), HasSubstr(part));
  }
  EXPECT_EQ(run_cli({"analyze", recording}).out, run.out);
}

TEST(ScanCommand, MarksAPointThatFailsAndGoesOn) {
  const Scratch scratch;
  const std::string file = scratch.write("holes.s", R"(//@ iterations 2
    .if N == 2
    udf #0
    .elseif N == 3
    no such instruction
    .elseif N == 4
1:  b 1b
    .endif
    nop
)");
  const CliResult run = scan_on_sim({file, "--param", "N=1:5:1", "--timeout", "0.5", "--json"});
  EXPECT_EQ(run.status, 1);
  const auto points = run.json()["results"][0]["points"];
  ASSERT_EQ(points.size(), 5);
  EXPECT_EQ(points[1]["error"]["kind"], "fault");
  EXPECT_EQ(points[1]["error"]["line"], 3);
  EXPECT_TRUE(points[1]["value"].is_null());
  EXPECT_EQ(points[2]["error"]["kind"], "assembly");
  EXPECT_EQ(points[3]["error"]["kind"], "timeout");
  EXPECT_EQ(points[4]["status"], "ok");
}

TEST(ScanCommand, GivesUpOnCodeThatNeverEndsAtAnyPoint) {
  const Scratch scratch;
  const CliResult run = scan_on_sim({scratch.write("endless.s", "mov x0, #N\n1: b 1b\n"), "--param",
                                     "N=1:5000:1", "--timeout", "0.1"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr("endless: error"));
  EXPECT_THAT(run.out, testing::Not(HasSubstr("no knee")));
}

TEST(ScanCommand, RefusesBadInputBeforeAnythingRuns) {
  const Scratch scratch;
  const std::string plain = scratch.write("plain.s", "// N is only in a comment.\nnop\n");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"l1d-size", "--param", "N=64:64:1"}, "empty"},
      {{"l1d-size", "--param", "N=::"}, "--param N"},
      {{"l1d-size", "--param", "N=4096:64:64"}, "reversed"},
      {{"l1d-size", "--param", "N=64:4096:0"}, "never grows"},
      {{"l1d-size", "--param", "N=64:4096:x1"}, "never grows"},
      {{"l1d-size", "--param", "N=64:1<<60:1"}, "more than 10000 points"},
      {{"l1d-size", "--param", "N=1MiB:4096GiB:x2"}, "a memory of"},
      {{"l1d-size", "--param", "M=1:9:1"}, "no parameter 'M'. It has N"},
      {{"l1d-size", "--param", "CHIAN=9"}, "no parameter 'CHIAN'"},
      {{"l1d-size", "--param", "N=4096"}, "no range to scan"},
      {{"l2-size", "--param", "N=1:9", "--param", "CHAIN=1:9", "--param", "M=1:9"}, "a third"},
      {{"l1d-size", "--param", "N=1:9", "--param", "n=1:9"}, "two ranges"},
      {{"l1d-size", "--param", "M=1:9", "--param", "N=64:4096:64"}, "no parameter 'M'"},
      {{"l2-size", "--param", "CHAIN=9:1", "--param", "N=64:4096:64"}, "--param CHAIN: the range"},
      {{"l2-size", "--param", "CHAIN=1:101", "--param", "N=128:12800:128"},
       "more than 10000 points: 101 values of CHAIN by 100 of N"},
      {{"l2-size", "--param", "N=1:9:1", "--param", "n=3"}, "both a value and a range"},
      {{"l1d-size", "-e", "cylces"}, "cycles"},
      {{"l1d-size", "--svg", plain}, "--force"},
      {{"l1d-size", "--svg", scratch.path("absent/plot.svg")}, "folder"},
      {{plain, "--param", "N=1:9:1"}, "no parameter 'N'"},
      {{plain}, "no range to scan"},
      {{"--param", "N=1:9:1"}, "name the snippet"},
  };
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.end(), {"-o", scratch.path("never.jsonl")});
    const CliResult run = scan_on_sim(arguments);
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("never.jsonl"))) << message;
  }
}

TEST(ScanCommand, TheDataSheetStandsBesideThePublishedSizes) {
  const CliResult run = scan_on_sim({"--chip", "m2", "--core", "e", "--json"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.json()["results"].size(), 22);
  const auto sheet = run.json()["data_sheet"];
  ASSERT_EQ(sheet.size(), 22);
  EXPECT_THAT(keys_of(sheet[0]), ElementsAre("probe", "published", "size", "source", "unit"));
  EXPECT_EQ(find_by(sheet, "probe", "l1d-size")["published"], 65536);
  EXPECT_TRUE(find_by(sheet, "probe", "load-queue")["published"].is_null());
  EXPECT_EQ(find_by(sheet, "probe", "l2-latency")["unit"], "cycles");
  EXPECT_NEAR(find_by(sheet, "probe", "l2-latency")["size"], 14, 0.2);
  for (const auto& row : sheet) {
    if (row["published"].is_null()) continue;
    EXPECT_NEAR(row["size"].get<double>() / row["published"].get<double>(), 1, 0.1) << row;
  }
}

TEST(ScanCommand, AProbeOfATimeSaysWhatIsReadFromItsCurve) {
  EXPECT_THAT(scan_on_sim({"l1d-latency"}).out, HasSubstr("\n  level: 4.0 cycles\n"));
}

TEST(ScanCommand, AnalyzeReadsAnImportedCurveAndNamesTheNearestPrefix) {
  SKIP_WITHOUT_CORPUS();
  const CliResult run =
      run_cli({"analyze", m1_pmu_test_recording(), "--scan", "mem_load6_page_randomize", "--scan",
               "mem_load6_page_randomise", "-e", "0xc1", "--core", "e", "--json"});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.json()["results"][0]["knees"][0]["at"], 128);
  EXPECT_THAT(run.json()["results"][1]["error"]["message"].get<std::string>(),
              HasSubstr("Did you mean mem_load6_page_randomize"));
}

}  // namespace
}  // namespace m1pmu
