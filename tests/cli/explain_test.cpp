// explain and diff, as users run them.

#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ExplainCli : public testing::Test {
 protected:
  // Integer and vector loads of several mnemonics, one of them under a name that is not plain text.
  std::string record_loads(const std::string& file, std::vector<std::string> options = {}) const {
    const std::vector<std::pair<std::string, std::string>> loads = {
        {"ldr", "ldr x0"},     {"=ldr\x1b[31m", "ldrb w0"}, {"ldrh", "ldrh w0"},
        {"ldrsw", "ldrsw x0"}, {"ldur", "ldur q0"},         {"ldp", "ldp d0, d1"}};
    for (const auto& [name, load] : loads) {
      scratch_.write("pairs/" + name + ".s", "//@ real\n" + load + ", [x28]\n//@ fake\nnop\n");
    }
    options.insert(options.begin(), {"sweep", "--backend", "sim", scratch_.path("pairs"), "-o",
                                     scratch_.path(file)});
    const CliResult run = run_cli(options);
    EXPECT_EQ(run.status, 0) << run.err;
    return scratch_.path(file);
  }

  Scratch scratch_;
};

TEST_F(ExplainCli, ExplainsAUsersOwnSweepInEveryFormat) {
  const std::string file = record_loads("run.jsonl");
  const nlohmann::json document =
      run_cli({"explain", file, "inst_int_ld,r98", "0x77", "--json"}).json();
  EXPECT_THAT(keys_of(document), ElementsAre("events", "measurements", "mnemonics", "source"));
  const nlohmann::json& events = document.at("events");
  ASSERT_EQ(events.size(), 3U);
  EXPECT_THAT(keys_of(events[0]),
              ElementsAre("accuracy", "advice", "best_try", "counter_examples", "enough_evidence",
                          "examples", "exceptions", "further_accuracy", "further_support",
                          "held_out_accuracy", "id", "kind", "mnemonics", "name", "raised_by",
                          "rule", "same_as", "support", "twin_of_cycles", "uses", "wrong"));
  EXPECT_THAT(keys_of(events[0].at("examples").at(0)),
              ElementsAre("code", "measured", "measurement", "predicted"));
  EXPECT_EQ(events[0]["kind"], "features");
  EXPECT_THAT(events[0]["rule"].get<std::string>(), testing::StartsWith("integer "));
  EXPECT_EQ(events[0]["accuracy"], 1);
  EXPECT_EQ(events[1]["kind"], "none");
  EXPECT_TRUE(events[1]["accuracy"].is_null());
  EXPECT_THAT(events[1]["advice"].get<std::string>(), HasSubstr("not enough evidence"));
  EXPECT_EQ(events[2]["id"], "0x77");

  const CliResult text = run_cli({"explain", file, "inst_int_ld"});
  EXPECT_THAT(text.out, testing::StartsWith("SIMULATED"));
  EXPECT_THAT(text.out, HasSubstr("(inferred)"));
  EXPECT_THAT(text.out, HasSubstr("=ldr\\x1b[31m/real"));
  const std::string list = run_cli({"explain", file}).out;
  EXPECT_THAT(list, HasSubstr("Not enough evidence"));
  EXPECT_THAT(list + text.out, Not(HasSubstr("\x1b")));
  const std::string csv = run_cli({"explain", file, "--csv"}).out;
  EXPECT_THAT(csv, HasSubstr("sim,m1,firestorm,0x8c,INST_ALL,features,instructions,1,"));
  EXPECT_THAT(csv, Not(HasSubstr(",=ldr")));

  const CliResult slip = run_cli({"explain", file, "inst_int_lf"});
  EXPECT_EQ(slip.status, 2);
  EXPECT_THAT(slip.err, HasSubstr("INST_INT_LD"));
}

TEST_F(ExplainCli, RefusesWhatIsNoRecording) {
  const std::string junk = scratch_.write("junk.jsonl", "junk\n");
  EXPECT_EQ(run_cli({"explain", junk}).status, 2);
  EXPECT_EQ(run_cli({"diff", junk, scratch_.path("absent")}).status, 2);
  EXPECT_EQ(run_cli({"diff", junk}).status, 2);
}

TEST_F(ExplainCli, DiffCarriesNamesToAScrambledChipAsSuggestions) {
  const std::string known = record_loads("known.jsonl");
  const std::string blind = record_loads("blind.jsonl", {"--scramble", "4"});
  const nlohmann::json document = run_cli({"diff", known, blind, "--json"}).json();
  EXPECT_THAT(keys_of(document), ElementsAre("a", "any_id_in_common", "b", "cycles", "matches",
                                             "measurements", "not_measured_in_a",
                                             "not_measured_in_b", "only_a", "only_b", "same_ids"));
  EXPECT_THAT(keys_of(document["measurements"]),
              ElementsAre("only_a", "only_b", "other_code", "shared"));
  EXPECT_EQ(document["same_ids"], false);
  const nlohmann::json& matches = document["matches"];
  const auto loads = std::find_if(matches.begin(), matches.end(),
                                  [](const auto& match) { return match["a"][0]["id"] == "0x95"; });
  ASSERT_NE(loads, matches.end());
  EXPECT_THAT(keys_of(*loads), ElementsAre("a", "ambiguous", "b", "basis", "compared",
                                           "differences", "similarity", "suggested_names"));
  EXPECT_TRUE((*loads)["b"][0]["name"].is_null());
  EXPECT_EQ((*loads)["suggested_names"]["b"], nlohmann::json({"INST_INT_LD"}));

  EXPECT_THAT(run_cli({"diff", known, blind}).out, HasSubstr("(INST_INT_LD?)"));
  EXPECT_THAT(run_cli({"diff", known, blind, "--csv"}).out,
              HasSubstr(",,,INST_INT_LD,behaviour,1,"));
}

TEST_F(ExplainCli, DiffOfOneFileComparesItsTwoCores) {
  const std::string p_core = record_loads("p.jsonl");
  record_loads("e.jsonl", {"--core", "e"});
  const std::string both =
      scratch_.write("both.jsonl", scratch_.read("p.jsonl") + scratch_.read("e.jsonl"));
  const auto cores_of = [&](std::vector<std::string> options) {
    options.insert(options.begin(), {"diff", both, both, "--json"});
    const nlohmann::json document = run_cli(options).json();
    EXPECT_EQ(document["same_ids"], true);
    return document["a"]["core"].get<std::string>() + " " +
           document["b"]["core"].get<std::string>();
  };
  EXPECT_EQ(cores_of({}), "firestorm icestorm");
  EXPECT_EQ(cores_of({"--core-a", "e"}), "icestorm firestorm");
  EXPECT_EQ(cores_of({"--core", "e"}), "icestorm icestorm");
  EXPECT_THAT(run_cli({"diff", both, both}).out, HasSubstr("Cycles differ in"));

  // With one core there is nothing else to compare it with.
  const CliResult alone = run_cli({"diff", p_core, p_core});
  EXPECT_EQ(alone.status, 0) << alone.err;
  EXPECT_THAT(alone.out, HasSubstr("No difference in"));
}

}  // namespace
}  // namespace m1pmu
