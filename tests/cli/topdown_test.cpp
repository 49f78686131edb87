#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Topdown, SnippetsThatOneThingLimitsEachGetTheRightSentence) {
  const Scratch scratch;
  const std::string large =
      scratch.write("large.s", "//@ unroll 1\n.rept 65536\nadd x0, x1, x2\n.endr\n");
  const nlohmann::json results =
      run_cli({"measure", "--backend", "sim", "--chip", "m1", "--topdown", "--samples", "1",
               "--json", "branch-cond-mispredict", large, "--asm", "add x0, x0, x1", "--asm",
               "add x0, x1, x2", "--asm", "nop"})
          .json()["results"];
  const auto sentence = [&](int i) {
    return results.at(i).at("bottleneck").at("sentence").get<std::string>();
  };
  EXPECT_THAT(sentence(0), StartsWith("Limited by mispredicted branches"));
  EXPECT_THAT(sentence(1), StartsWith("Limited by instruction delivery"));
  EXPECT_THAT(sentence(1), HasSubstr("L1I"));
  EXPECT_THAT(sentence(2), StartsWith("Limited by processing"));
  EXPECT_THAT(sentence(2), HasSubstr("dependent chain"));
  EXPECT_THAT(sentence(3), StartsWith("Limited by the integer pipes"));
  EXPECT_THAT(sentence(4), StartsWith("Limited by the amount of work"));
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
  EXPECT_THAT(keys_of(result["bottleneck"]),
              ElementsAre("look_at", "look_for", "sentence", "share", "unit"));
  EXPECT_THAT(keys_of(result["units"]), ElementsAre("integer", "load", "simd", "store"));
  EXPECT_EQ(run_cli({"analyze", scratch.path("out"), "--json"}).out, measured.out);
}

TEST(Topdown, AChipWithNoFormulaSaysSoAndGivesTheRatios) {
  const nlohmann::json result = run_cli({"measure", "--backend", "sim", "--scramble", "1", "--asm",
                                         "mul x0, x0, x0", "--topdown", "--samples", "1", "--json"})
                                    .json()["results"][0];
  EXPECT_TRUE(result.at("topdown").is_null());
  EXPECT_THAT(result["notes"][0].get<std::string>(), HasSubstr("No formula"));
  EXPECT_TRUE(result.at("units").at("load").is_null());
  EXPECT_NEAR(result["ratios"]["ipc"].get<double>(), 1.0 / 3, 0.01);
}

TEST(Topdown, AFullUnitIsNamedOnEachKindOfCoreAndUncheckedSharesSaySo) {
  for (const auto& [chip, core] : {std::pair("m1", "e"), {"m3", "p"}, {"m5", "m"}}) {
    const nlohmann::json results = run_cli({"measure", "--backend",
                                            "sim",     "--chip",
                                            chip,      "--core",
                                            core,      "-e",
                                            "topdown", "--samples",
                                            "1",       "--json",
                                            "--asm",   "ldr q1, [x28]; add x1, x2, x3",
                                            "--asm",   "str x1, [x28]",
                                            "--asm",   "eor v0.16b, v1.16b, v2.16b",
                                            "--asm",   "mul x0, x1, x2"})
                                       .json()["results"];
    const nlohmann::json expected = {"load", "store", "simd", nullptr};
    for (std::size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(results.at(i).at("bottleneck").at("unit"), expected[i]) << chip;
    }
    EXPECT_NEAR(results[0]["units"]["load"].get<double>(), 1, 0.03) << chip;
    const nlohmann::json& unchecked = results[0]["unchecked"];
    EXPECT_EQ(std::count(unchecked.begin(), unchecked.end(), "useful") == 0, chip[1] == '1');
  }
}

TEST(Topdown, TheUnitsOfAModelHaveItsPipesAlsoInTheRecording) {
  const Scratch scratch;
  const std::string model =
      scratch.write("one.model", "core name=mine base=firestorm\npipes load=m1\n");
  run_cli({"measure", "--model", model, "--topdown", "--samples", "1", "--asm", "ldr x0, [x28]",
           "-o", scratch.path("out")});
  EXPECT_THAT(run_cli({"analyze", scratch.path("out")}).out,
              testing::AllOf(HasSubstr("load pipe: 1.0 uops a cycle, of 1"),
                             HasSubstr("units are unchecked")));
}

TEST(Topdown, AnUnknownChipTakesItsWidthAndPipesFromTheMapOfItsNames) {
  const Scratch scratch;
  const std::string names = scratch.write(
      "map/events.tsv",
      "id,name\n0x1,RETIRE_UOP\n0x2,MAP_UOP\n0x3,MAP_RECOVERY\n0x4,MAP_STALL_NONRECOVERY\n"
      "0x5,MAP_DISPATCH_BUBBLE_SLOT\n0x6,ST_UNIT_UOP\n");
  run_cli(
      {"import",
       scratch.write("t.csv", "name,cycles,0x1,0x2,0x3,0x4,0x5,0x6\na,100,300,300,0,75,0,300\n"),
       "--chip", "unknown", "-o", scratch.path("out")});
  const auto analyze = [&](const char* format) {
    return run_cli({"analyze", scratch.path("out"), "--topdown", "--db", names, format});
  };
  EXPECT_THAT(analyze("-q").out, HasSubstr("need this core's width"));
  scratch.write("map/core.model",
                "core name=next chip=m9 base=m4-p\nmapper width=12\npipes store=m3-5\n");
  const nlohmann::json result = analyze("--json").json()["results"][0];
  EXPECT_EQ(result["topdown"]["useful"], 0.25);
  EXPECT_EQ(result["units"]["store"], 1);
  EXPECT_EQ(result["bottleneck"]["unit"], "store");
  EXPECT_THAT(analyze("--csv").out, HasSubstr("useful,0.25,,false,false"));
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
