#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

CliResult sweep_on_sim(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"sweep", "--backend", "sim"});
  return run_cli(std::move(arguments));
}

std::string pair_of_lines(std::string_view real, std::string_view fake) {
  return fmt::format("//@ real\n{}\n//@ fake\n{}\n", real, fake);
}

TEST(SweepCommand, FindsTheEventsOfTheFirstFivePairsInFewRuns) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> wanted = {
      {"branch-cond-mispredict", {"0xc5", "0xcb"}},
      {"branch-indirect-mispredict", {"0xc6", "0xca", "0xcb"}},
      {"l1d-load-miss", {"0xbf"}},
      {"l1d-store-miss", {"0xc0"}},
      {"dtlb-miss", {"0xc1"}}};
  std::vector<std::string> arguments = {"--json"};
  for (const auto& pair : wanted) arguments.push_back(pair.first);
  const nlohmann::json results = sweep_on_sim(arguments).json().at("results");

  std::vector<int> runs;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const nlohmann::json& events = results.at(i).at("events");
    EXPECT_EQ(results[i].at("name"), wanted[i].first);
    runs.push_back(results[i].at("runs"));
    for (const std::string& id : wanted[i].second) {
      EXPECT_THAT(find_by(events, "id", id).at("verdict"), AnyOf("hit", "only")) << id;
      EXPECT_EQ(find_by(events, "id", id).at("counters"), nlohmann::json({5, 6, 7})) << id;
    }
    EXPECT_THAT(find_by(events, "id", "0x02").at("verdict"), AnyOf("timing", "noise"));
    for (const nlohmann::json& event : events) {
      if (event.at("verdict") == "timing" || event.at("verdict") == "noise") continue;
      EXPECT_GE(event.at("samples"), 9) << event;
    }
  }
  // A mispredict moves some thirty ids, and those that scatter are sampled again.
  std::sort(runs.begin(), runs.end());
  EXPECT_LE(runs.at(runs.size() / 2), 700);
  EXPECT_LE(runs.back(), 850);
}

TEST(SweepCommand, KeepsItsJsonKeys) {
  const nlohmann::json json = sweep_on_sim({"int-store", "nop", "-e", "0x96", "--json"}).json();
  EXPECT_THAT(keys_of(json), ElementsAre("map", "results", "source"));
  const nlohmann::json& result = json.at("results").at(0);
  EXPECT_THAT(keys_of(result), ElementsAre("assumptions", "dropped", "events", "expect", "measured",
                                           "name", "repetition", "runs", "status", "warnings"));
  EXPECT_THAT(keys_of(result.at("events").at(0)),
              ElementsAre("counters", "delta", "disagreement", "exact", "fake", "id", "interval",
                          "name", "real", "samples", "verdict"));
  const nlohmann::json& map = json.at("map");
  EXPECT_THAT(keys_of(map), ElementsAre("conflicts", "events"));
  EXPECT_THAT(keys_of(map.at("events").at(0)),
              ElementsAre("counters", "exact", "id", "name", "pairs", "same_as"));
  EXPECT_THAT(keys_of(map["events"][0].at("pairs").at(0)), ElementsAre("delta", "name", "verdict"));
  EXPECT_THAT(keys_of(map.at("conflicts").at(0)), ElementsAre("id", "kind", "message", "name"));
}

TEST(SweepCommand, PrintsWhatAnalyzePrintsOfItsRecordingInEveryFormat) {
  const Scratch scratch;
  const std::string bad = scratch.write("bad.s", pair_of_lines("frobnicate", "nop"));
  const std::string recording = scratch.path("r.jsonl");
  for (const char* format : {"-q", "--all", "--json", "--csv"}) {
    const CliResult swept = sweep_on_sim({"int-load", bad, "call", "-e", "cycles,0x8c-0x9b",
                                          "--noise", "1", "-o", recording, "--force", format});
    const CliResult analyzed = run_cli({"analyze", recording, format});
    EXPECT_THAT(swept.out, HasSubstr("INST_INT_LD"));
    EXPECT_EQ(analyzed.out, swept.out);
    EXPECT_EQ(swept.status, 1);
    EXPECT_EQ(analyzed.status, 1);
  }
}

TEST(SweepCommand, ShowsHitsAndSumsUpTheRestUnlessAskedForAll) {
  const std::string text = sweep_on_sim({"int-load", "-e", "cycles,inst_all,0x95"}).out;
  EXPECT_THAT(text, testing::StartsWith("SIMULATED"));
  EXPECT_THAT(text, HasSubstr("1 timing, 1 noise"));
  EXPECT_THAT(text, Not(HasSubstr("INST_ALL")));
  EXPECT_THAT(sweep_on_sim({"int-load", "-e", "inst_all", "--all"}).out, HasSubstr("INST_ALL"));
}

TEST(SweepCommand, GivesEachBadFileItsOwnErrorAndRunsTheRest) {
  const Scratch scratch;
  scratch.write("a.s", pair_of_lines("nop", "frobnicate"));
  scratch.write("b.s", pair_of_lines("mov x0, #0\nldr x0, [x0]", "nop"));
  scratch.write("c.s", "nop\n");
  scratch.write("d.s", pair_of_lines("nop\nnop", "nop"));
  const CliResult result = sweep_on_sim({scratch.path(), "-e", "instructions", "--json"});
  EXPECT_EQ(result.status, 1);
  const nlohmann::json results = result.json().at("results");
  EXPECT_EQ(results.at(0).at("error").at("line"), 4);
  EXPECT_EQ(results.at(1).at("error").at("kind"), "fault");
  EXPECT_THAT(results.at(2).at("error").at("message"), HasSubstr("two sides"));
  const nlohmann::json& more = results.at(3).at("events").at(0);
  EXPECT_EQ(more.at("verdict"), "more");
  EXPECT_EQ(more.at("delta"), 1.0);
  EXPECT_EQ(more.at("counters"), nlohmann::json({7}));
}

TEST(SweepCommand, GivesAPairTheSameResultWhateverElseIsInTheBatch) {
  const auto last_result = [](std::vector<std::string> pairs) {
    pairs.insert(pairs.end(), {"--noise", "3", "--json"});
    return sweep_on_sim(pairs).json().at("results").back();
  };
  EXPECT_EQ(last_result({"int-store"}), last_result({"int-multiply", "int-store"}));
}

TEST(SweepCommand, ResumedAfterAKillGivesTheResultsOfAnUnbrokenBatch) {
  const Scratch scratch;
  for (int i = 1; i <= 8; ++i) {
    scratch.write(fmt::format("pairs/{}.s", i),
                  pair_of_lines(fmt::format(".rept {}\nldr x0, [x28]\n.endr", i), "nop"));
  }
  const auto sweep = [&](const char* option, const char* file, const char* events = "0x8c-0xa7") {
    return sweep_on_sim({scratch.path("pairs"), "--noise", "1", "--json", "-e", events, option,
                         scratch.path(file)});
  };
  const CliResult unbroken = sweep("-o", "whole");
  const std::string whole = scratch.read("whole");
  for (const std::size_t kept : {whole.size() / 20, whole.size() / 2}) {
    scratch.write("killed", whole.substr(0, kept));
    EXPECT_EQ(sweep("--resume", "killed").out, unbroken.out);
    EXPECT_EQ(scratch.read("killed"), whole);
  }
  const CliResult other_events = sweep("--resume", "killed", "0x95");
  EXPECT_EQ(other_events.status, 2);
  EXPECT_THAT(other_events.err, HasSubstr("--events"));
}

TEST(SweepCommand, KeepsWhatIsDoneOnCtrlC) {
  const Scratch scratch;
  // The header, three controls and one pair make five lines; the other pairs take seconds.
  const std::string script = R"sh(set -m
"$0" sweep --backend sim int-load tlbs caches mispredicts -o r --json &
until [ "$(cat r 2>/dev/null | wc -l)" -ge 5 ]; do sleep 0.01; done
kill -INT $!
wait $!)sh";
  const ProcessResult stopped =
      run_process({"bash", "-c", script, built_tool()}, {.folder = scratch.path()});
  EXPECT_EQ(stopped.status, 130);
  EXPECT_THAT(stopped.out, HasSubstr("INST_INT_LD"));
  EXPECT_EQ(run_cli({"analyze", scratch.path("r"), "--json"}).out, stopped.out);
}

TEST(SweepCommand, TakesOnlyTheWindowsCyclesOffAsMeasureDoes) {
  const Scratch scratch;
  const std::string chain = scratch.write("chain.s", pair_of_lines("mul x0, x0, x0", "nop"));
  const nlohmann::json result = sweep_on_sim({chain, "-e", "cycles", "--json"}).json();
  EXPECT_NEAR(result.at("results").at(0).at("events").at(0).at("real"), 3, 0.025);
}

TEST(SweepCommand, ShowsEventsThatNoPairSeparatesAsOneGroup) {
  const Scratch scratch;
  const CliResult result = sweep_on_sim(
      {scratch.write("b-ne.s", pair_of_lines("b.ne 1f\n1:", "nop")),
       scratch.write("cbz.s", pair_of_lines("cbz x28, 1f\n1:", "nop")), "-e", "0x8d,0x94,0x9f"});
  EXPECT_THAT(result.out, HasSubstr("no pair tells apart\n  INST_BRANCH_COND = 0x9f\n"));
  EXPECT_THAT(result.out, HasSubstr("exact"));
}

// A folder of pairs, load-0 and so on, whose real side adds one load.
std::string folder_of_load_pairs(const Scratch& scratch, int count) {
  for (int number = 0; number < count; ++number)
    scratch.write(fmt::format("pairs/load-{}.s", number), pair_of_lines("ldr x0, [x28]", "nop"));
  return scratch.path("pairs");
}

TEST(SweepCommand, GivesEachOfTenPairsItsTable) {
  const Scratch scratch;
  const std::string out = sweep_on_sim({folder_of_load_pairs(scratch, 10), "-e", "0x95"}).out;
  EXPECT_THAT(out, HasSubstr("\nload-9: 1 id in "));
  EXPECT_THAT(out, Not(HasSubstr("sweep it alone")));
}

TEST(SweepCommand, GivesEachOfElevenPairsALineAndKeepsTheDetailWithinReach) {
  const Scratch scratch;
  const std::string recording = scratch.path("r");
  const std::string pairs = folder_of_load_pairs(scratch, 11);
  const std::string out = sweep_on_sim({pairs, "-e", "0x55,0x95,0x9b", "-o", recording}).out;
  EXPECT_THAT(out, testing::StartsWith("SIMULATED"));
  EXPECT_THAT(out, HasSubstr("\n11 pairs: 3 ids in "));
  EXPECT_THAT(out, HasSubstr("\n  load-10  INST_INT_LD (hit), INST_LDST (hit) and 1 more\n"));
  EXPECT_THAT(out, HasSubstr("\nThe map: 3 events"));
  EXPECT_THAT(out, HasSubstr("--all shows the counts of every pair"));
  EXPECT_THAT(out, Not(HasSubstr("verdict")));
  EXPECT_EQ(run_cli({"analyze", recording}).out, out);

  const std::string all = run_cli({"analyze", recording, "--all"}).out;
  EXPECT_THAT(all, HasSubstr("\nload-10: 3 ids in "));
  EXPECT_EQ(sweep_on_sim({pairs, "-e", "0x55,0x95,0x9b", "--all"}).out, all);
  EXPECT_EQ(
      run_cli({"analyze", recording, "--pair", "load-0", "--json"}).json().at("results"),
      nlohmann::json::array({run_cli({"analyze", recording, "--json"}).json()["results"][0]}));

  std::vector<std::string> named = {"analyze", recording};
  for (int number = 0; number < 11; ++number)
    named.push_back(fmt::format("--pair=load-{}", number));
  EXPECT_THAT(run_cli(named).out, HasSubstr("\nload-10: 3 ids in "));
}

TEST(SweepCommand, HidesNoFailureOrWarningAmongManyPairs) {
  const Scratch scratch;
  const std::string pairs = folder_of_load_pairs(scratch, 9);
  scratch.write("pairs/broken.s", pair_of_lines("no_such_instruction", "nop"));
  scratch.write("pairs/idle.s", pair_of_lines("add x0, x0, #1", "nop"));
  scratch.write("pairs/same.s",
                ".globl real, fake\nreal: ret\nfake: ret\n.size real, 4\n.size fake, 4\n");
  const CliResult result = sweep_on_sim({pairs, "-e", "0x95"});
  const CliResult detailed = sweep_on_sim({pairs, "-e", "0x95", "--all"});
  EXPECT_NE(result.status, 0);
  EXPECT_EQ(result.status, detailed.status);
  EXPECT_THAT(result.out, HasSubstr("\n  same: warning: real and fake compile to the same code"));
  EXPECT_THAT(result.out, HasSubstr("\n  broken  failed"));
  EXPECT_THAT(result.out, HasSubstr("\nFailed\nbroken: error: "));
  EXPECT_THAT(result.out, HasSubstr("\n  idle    no event counts what the real side adds\n"));
}

TEST(SweepCommand, TellsACondBranchFromACbzInEachOfFiftyNoisySweeps) {
  const Scratch scratch;
  for (int copy = 0; copy < 50; ++copy) {
    // The code differs so that each copy draws its own noise.
    const std::string name = std::to_string(copy);
    const std::string filler = "\n1: add x1, x1, #" + name;
    scratch.write("b-ne-" + name + ".s", pair_of_lines("b.ne 1f" + filler, "nop" + filler));
    scratch.write("cbz-" + name + ".s", pair_of_lines("cbz x28, 1f" + filler, "nop" + filler));
  }
  const auto results =
      sweep_on_sim({scratch.path(), "-e", "0x8d,0x94", "--noise", "1", "--json"}).json()["results"];
  ASSERT_EQ(results.size(), 100U);
  for (const auto& result : results) {
    const bool on_flags = result["name"].get<std::string>().starts_with("b-ne");
    EXPECT_EQ(find_by(result["events"], "id", "0x8d")["verdict"], "hit") << result;
    EXPECT_EQ(find_by(result["events"], "id", "0x94")["verdict"] == "hit", on_flags) << result;
  }
}

TEST(SweepCommand, ReportsSwappedNamesAsAConflict) {
  const Scratch scratch;
  const std::string swapped = scratch.write(
      "names.tsv", "0xb3\tATOMIC_OR_EXCLUSIVE_FAIL\t2-9\n0xb4\tATOMIC_OR_EXCLUSIVE_SUCC\t2-9\n");
  EXPECT_THAT(sweep_on_sim({"atomic-failure", "-e", "0xb3,0xb4"}).out, Not(HasSubstr("Conflicts")));
  EXPECT_THAT(sweep_on_sim({"atomic-failure", "-e", "0xb3,0xb4", "--db", swapped}).out,
              HasSubstr("0xb3 ATOMIC_OR_EXCLUSIVE_FAIL: is silent in atomic-failure"));
}

TEST(SweepCommand, RecordsTheSurveyOfWideIdsSoThatResumeDoesNotRepeatIt) {
  const Scratch scratch;
  const std::string recording = scratch.path("r");
  const CliResult first = sweep_on_sim({"int-load", "--chip", "m4", "--json", "-o", recording});
  const nlohmann::json result = first.json().at("results").at(0);
  EXPECT_EQ(find_by(result.at("events"), "id", "0x895").at("verdict"), "hit");
  EXPECT_LT(result.at("runs"), 1000);

  const std::string whole = scratch.read("r");
  scratch.write("r", whole.substr(0, whole.size() - 2));
  EXPECT_EQ(sweep_on_sim({"int-load", "--chip", "m4", "--json", "--resume", recording}).out,
            first.out);
  EXPECT_EQ(scratch.read("r"), whole);
}

}  // namespace
}  // namespace m1pmu
