#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(EventsCommand, KeepsItsJsonKeys) {
  const nlohmann::json document = run_cli({"events", "--chip", "m1", "--json"}).json();
  EXPECT_THAT(keys_of(document), ElementsAre("chip", "events", "metrics"));
  const nlohmann::json event = find_by(document["events"], "id", "0xbf");
  EXPECT_THAT(keys_of(event), ElementsAre("counters", "counters_known", "description",
                                          "fixed_counter", "guess", "id", "name"));
  EXPECT_EQ(event["counters"], nlohmann::json({5, 6, 7}));
}

TEST(EventsCommand, ShowsAGuessAsAGuessAndNeverAsAName) {
  EXPECT_THAT(run_cli({"events", "--chip", "m1", "0x53"}).out, HasSubstr("guess: integer uops"));
  const nlohmann::json event =
      run_cli({"events", "--chip", "m1", "r53", "--json"}).json()["events"][0];
  EXPECT_TRUE(event["name"].is_null());
  EXPECT_EQ(event["counters_known"], false);
}

TEST(EventsCommand, OffersTheNearestNamesWhenNothingMatches) {
  const CliResult result = run_cli({"events", "--chip", "m1", "inst_ldts"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("Did you mean INST_LDST"));
}

TEST(PlanCommand, KeepsItsJsonKeys) {
  const nlohmann::json plan = run_cli({"plan", "--chip", "m1", "inst_ldst", "--json"}).json();
  EXPECT_THAT(keys_of(plan), ElementsAre("chip", "first_fit", "order", "passes", "perf"));
  EXPECT_EQ(plan["passes"], nlohmann::json::parse(R"([[
      {"id": "0x02", "name": "CORE_ACTIVE_CYCLE", "counter": 0},
      {"id": "0x8c", "name": "INST_ALL", "counter": 1},
      {"id": "0x9b", "name": "INST_LDST", "counter": 7}]])"));
}

TEST(PlanCommand, ShowsWhereFirstFitFailsAndAnOrderThatWorks) {
  const std::vector<std::string> plan = {"plan",        "--chip", "m1",  "--core", "e",
                                         "r04,r05,r07", "r08",    "r0a", "r0b",    "inst_ldst"};
  const std::string text = run_cli(plan).out;
  EXPECT_THAT(text, HasSubstr("7 events in 1 pass"));
  EXPECT_THAT(text, HasSubstr("none: 7 is taken"));
  EXPECT_THAT(text, HasSubstr("apple_icestorm_pmu/r9b/uH,apple_icestorm_pmu/r0b/uH}'"));
}

TEST(PlanCommand, NamesOnlyTheClashWhenOnePassIsDemanded) {
  const CliResult result = run_cli(
      {"plan", "--chip", "m1", "--one-pass", "inst_branch", "inst_ldst", "r04", "inst_simd_alu"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr(": INST_LDST, INST_SIMD_ALU compete for counter 7."));
}

TEST(PlanCommand, OffersNoPerfCommandWhereLinuxHasNoDriver) {
  const std::string text = run_cli({"plan", "--chip", "m4", "inst_ldst"}).out;
  EXPECT_THAT(text, HasSubstr("no perf driver"));
  EXPECT_THAT(text, ::testing::Not(HasSubstr("perf stat")));
}

TEST(PlanCommand, TakesNamesAndCountersFromADatabase) {
  const Scratch scratch;
  const std::string database = scratch.write("mine.tsv", "0x33\tMINE\t4\n");
  const nlohmann::json plan =
      run_cli({"plan", "--chip", "m1", "--db", database, "mine", "--json"}).json();
  EXPECT_EQ(find_by(plan["passes"][0], "name", "MINE")["counter"], 4);
  // perf does not know the mask, and would take counter 2.
  EXPECT_THAT(plan["perf"][0].get<std::string>(),
              HasSubstr("r02/uH,apple_firestorm_pmu/r02/uH,apple_firestorm_pmu/r33/uH"));
}

TEST(PlanCommand, UsesTheCountersThatASweepMeasured) {
  const Scratch scratch;
  const std::string recording = scratch.path("sweep.jsonl");
  ASSERT_EQ(run_cli({"sweep", "--backend", "sim", "int-store", "-o", recording}).status, 0);
  // The sim's INST_LDST counts on 5 to 7, where Apple lists only 7.
  const CliResult run =
      run_cli({"plan", "inst_ldst", "inst_simd_alu", "--db", recording, "--json"});
  EXPECT_EQ(run.json()["passes"].size(), 1U);
  EXPECT_THAT(run.err, testing::HasSubstr("simulated"));
  EXPECT_EQ(run_cli({"events", "--chip", "m3", "--db", recording}).status, 2);
  for (const char* command : {"sweep", "measure"}) {
    const CliResult again =
        run_cli({command, "--backend", "sim", "int-store", "-e", "inst_int_st", "--db", recording});
    EXPECT_EQ(again.status, 0) << again.err;
  }
}

TEST(EventSpelling, ThatWorksInOneCommandWorksInAll) {
  const std::vector<std::vector<std::string>> commands = {
      {"events", "--chip", "m1"},
      {"plan", "--chip", "m1"},
      {"measure", "--backend", "sim", "branch-taken", "-e"},
      {"sweep", "--backend", "sim", "branch-direct", "-e"}};
  for (const char* spelling :
       {"branches", "apple_firestorm_pmu/r8d/uH", "inst_br*ch", "0x8d-0x8e"}) {
    for (std::vector<std::string> command : commands) {
      command.emplace_back(spelling);
      const CliResult result = run_cli(command);
      EXPECT_THAT(result.out, HasSubstr("INST_BRANCH ")) << command[0] << result.err;
    }
  }
}

TEST(InferredName, IsMarkedWhereverItIsShown) {
  const Scratch scratch;
  const std::string names =
      scratch.write("t.tsv", "id\tname\tcounters\tinferred\n0x53\tISSUE\t2-9\tyes\n");
  const std::string recording = scratch.path("r.jsonl");
  const std::vector<std::vector<std::string>> commands = {
      {"events", "--chip", "m1", "issue"},
      {"events", "--chip", "m1", "issue", "--csv"},
      {"plan", "--chip", "m1", "issue"},
      {"measure", "--backend", "sim", "int-alu", "-e", "issue"},
      {"measure", "--backend", "sim", "int-alu", "-e", "issue", "--csv"},
      {"sweep", "--backend", "sim", "int-issue", "-e", "issue", "-o", recording},
      {"analyze", recording, "--csv"},
      {"explain", recording},
      {"export", recording, "--format", "markdown"}};
  for (std::vector<std::string> command : commands) {
    command.insert(command.end(), {"--db", names});
    const std::string out = run_cli(command).out;
    EXPECT_THAT(out, HasSubstr("ISSUE?")) << command[0];
    EXPECT_THAT(out, ::testing::Not(::testing::ContainsRegex("ISSUE[^?]"))) << command[0];
  }
  const nlohmann::json event =
      run_cli({"events", "--chip", "m1", "--db", names, "0x53", "--json"}).json()["events"][0];
  EXPECT_EQ(event["name"], "ISSUE");
  EXPECT_EQ(event["name_inferred"], true);
}

TEST(GenericNames, EveryCommandSaysWhichEventStandsInAndWhatItCounts) {
  const std::vector<std::vector<std::string>> commands = {
      {"plan"}, {"events"}, {"measure", "--backend", "sim", "--asm", "nop", "-q", "-e"}};
  for (std::vector<std::string> command : commands) {
    command.insert(command.end(), {"cache-misses", "--chip", "m1"});
    const CliResult result = run_cli(command);
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, ::testing::HasSubstr("L1D_CACHE_MISS_LD_NONSPEC"));
    EXPECT_THAT(result.err,
                ::testing::HasSubstr("nearest event to cache-misses is L1D_CACHE_MISS_LD_NONSPEC: "
                                     "Retired loads that missed L1D"));
  }
}

}  // namespace
}  // namespace m1pmu
