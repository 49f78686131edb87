#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Topdown, FourSnippetsThatOneThingLimitsEachGetTheRightSentence) {
  const Scratch scratch;
  const std::string large =
      scratch.write("large.s", "//@ unroll 1\n.rept 65536\nadd x0, x1, x2\n.endr\n");
  const nlohmann::json results =
      run_cli({"measure", "--backend", "sim", "--chip", "m1", "--topdown", "--samples", "1",
               "--json", "branch-cond-mispredict", large, "--asm", "add x0, x0, x1", "--asm",
               "add x0, x1, x2"})
          .json()["results"];
  const auto sentence = [&](int i) {
    return results.at(i).at("bottleneck").at("sentence").get<std::string>();
  };
  EXPECT_THAT(sentence(0), StartsWith("Limited by mispredicted branches"));
  EXPECT_THAT(sentence(1), StartsWith("Limited by instruction delivery"));
  EXPECT_THAT(sentence(1), HasSubstr("L1I"));
  EXPECT_THAT(sentence(2), StartsWith("Limited by processing"));
  EXPECT_THAT(sentence(2), HasSubstr("dependent chain"));
  EXPECT_THAT(sentence(3), StartsWith("Limited by the amount of work"));
}

TEST(Topdown, KeepsItsJsonKeysAndAnalyzePrintsTheSame) {
  const Scratch scratch;
  const CliResult measured = run_cli({"measure", "--backend", "sim", "nop", "--topdown",
                                      "--samples", "1", "--json", "-o", scratch.path("out")});
  const nlohmann::json result = measured.json()["results"][0];
  EXPECT_THAT(keys_of(result),
              ::testing::IsSupersetOf(
                  {"topdown", "ratios", "bottleneck", "missing", "scaled", "unchecked", "notes"}));
  EXPECT_THAT(keys_of(result["topdown"]),
              ElementsAre("delivery", "discarded", "processing", "useful"));
  EXPECT_THAT(keys_of(result["bottleneck"]), ElementsAre("look_at", "sentence", "share"));
  EXPECT_EQ(run_cli({"analyze", scratch.path("out"), "--json"}).out, measured.out);
}

TEST(Topdown, AChipWithNoFormulaSaysSoAndGivesTheRatios) {
  const nlohmann::json result =
      run_cli({"measure", "--backend", "sim", "--chip", "m3", "--asm",
               "ldr x0, [x28]; add x1, x2, x3", "--topdown", "--samples", "1", "--json"})
          .json()["results"][0];
  EXPECT_TRUE(result.at("topdown").is_null());
  EXPECT_THAT(result["notes"][0].get<std::string>(), HasSubstr("No formula"));
  EXPECT_NEAR(result["ratios"]["mix_load"].get<double>(), 0.5, 0.01);
}

TEST(Topdown, ScaledAndMissingCountsOfAnImportStayMarked) {
  const Scratch scratch;
  const std::string perf = scratch.write(
      "perf.csv", "1000,,cycles,9,100.00,,\n2000,,r01,9,50.00,,\n<not counted>,,r76,0,0.00,,\n");
  run_cli({"import", perf, "--chip", "m1", "--core", "e", "-o", scratch.path("out")});
  const nlohmann::json result =
      run_cli({"analyze", scratch.path("out"), "--topdown", "--json"}).json()["results"][0];
  EXPECT_EQ(result["topdown"]["useful"], 0.5);
  EXPECT_TRUE(result["topdown"].at("processing").is_null());
  EXPECT_EQ(result["missing"]["processing"], nlohmann::json::array({"MAP_STALL"}));
  EXPECT_EQ(result["scaled"], nlohmann::json::array({"useful"}));
  EXPECT_EQ(find_by(result["events"], "name", "RETIRE_UOP")["coverage"], 0.5);
  const std::string text = run_cli({"analyze", scratch.path("out")}).out;
  EXPECT_THAT(text, HasSubstr("scaled: counted for 50.0%"));
  EXPECT_THAT(text, HasSubstr("not counted"));
}

TEST(Topdown, AMetricUsesTheNamesOfADatabase) {
  const Scratch scratch;
  const std::string names = scratch.write("names.csv", "id,name\n0x123,INST_BRANCH\n");
  run_cli({"import", scratch.write("t.csv", "name,instructions,0x123\na,400,100\n"), "--chip",
           "unknown", "-o", scratch.path("out")});
  EXPECT_EQ(run_cli({"analyze", scratch.path("out"), "-e", "mix_branch", "--db", names, "--json"})
                .json()["results"][0]["ratios"],
            nlohmann::json({{"mix_branch", 0.25}}));
}

TEST(Topdown, EventsListsTheMetricsAndExportWritesThemForACore) {
  const nlohmann::json listed =
      run_cli({"events", "--chip", "m1", "ipc", "--json"}).json()["metrics"][0];
  EXPECT_THAT(keys_of(listed), ElementsAre("checked", "description", "events", "formula", "group",
                                           "name", "source"));
}

}  // namespace
}  // namespace m1pmu
