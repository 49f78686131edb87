#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "analysis/identify/meanings.h"
#include "chip/events.h"
#include "sim/machine/sim.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Set to 10 for the figures of docs/identify.md.
constexpr const char* kIdentifyChipsVariable = "M1PMU_IDENTIFY_CHIPS";

CliResult run_ok(const std::vector<std::string>& arguments) {
  CliResult result = run_cli(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  return result;
}

struct NamingScore {
  std::size_t things = 0;  // live named events, where two names for one thing count as one
  std::size_t named = 0;
  std::vector<std::string> wrong;
};

NamingScore score_names(const nlohmann::json& found, const BackendOptions& options) {
  const EventTable apples(find_chip(*options.chip));
  const Wiring wiring = simulated_wiring(options);
  std::set<std::vector<Activity>> things;
  std::set<std::vector<Activity>> named;
  NamingScore score;
  for (const Wire& wire : wiring.wires()) {
    if (!apples.at(wire.original).name.empty()) things.insert(wire.activities);
  }
  for (const nlohmann::json& event : found["events"]) {
    if (event["name"].is_null()) continue;
    const std::string name = event["name"];
    const Wire* wire = wiring.find(*parse_event_id(event["id"].get<std::string>()));
    const std::optional<Event> owner = apples.find(name);
    const auto owns = [&](const Wire& other) {
      return owner && other.original == owner->id && other.activities == wire->activities;
    };
    if (wire != nullptr && !apples.at(wire->original).name.empty() &&
        std::any_of(wiring.wires().begin(), wiring.wires().end(), owns)) {
      named.insert(wire->activities);
    } else {
      score.wrong.push_back(name);
    }
  }
  score.things = things.size();
  score.named = named.size();
  return score;
}

class ScrambledChip : public testing::TestWithParam<const char*> {};

TEST_P(ScrambledChip, GetsMostOfItsNamesBackAndNoWrongOne) {
  const char* asked = std::getenv(kIdentifyChipsVariable);
  for (std::uint64_t seed = 1; seed <= (asked != nullptr ? std::stoul(asked) : 1); ++seed) {
    const Scratch scratch;
    const std::string recording = scratch.path("chip.jsonl");
    const std::string table = scratch.path("events.tsv");
    const std::vector<std::string> chip = {"--backend",  "sim",
                                           "--chip",     GetParam(),
                                           "--scramble", std::to_string(seed),
                                           "--seed",     std::to_string(seed)};
    const auto on_chip = [&](std::vector<std::string> arguments) {
      arguments.insert(arguments.end(), chip.begin(), chip.end());
      return run_ok(arguments);
    };
    on_chip({"sweep", "--noise", "1", "-o", recording});
    const NamingScore score =
        score_names(run_ok({"identify", recording, "--json", "-o", table}).json(),
                    {.chip = GetParam(), .seed = seed, .scramble = seed});
    fmt::print("{} {}: {} of {} named\n", GetParam(), seed, score.named, score.things);
    EXPECT_THAT(score.wrong, testing::IsEmpty()) << seed;
    EXPECT_GE(score.named, 0.85 * score.things) << seed;

    const std::string stores = scratch.write("stores.s", "str x0, [x28]\nstr x1, [x28, #8]\n");
    const std::string counted =
        on_chip({"measure", stores, "--db", table, "-e", "inst_int_st"}).out;
    EXPECT_THAT(counted, testing::ContainsRegex("INST_INT_ST\\? +2\\.00"));
    EXPECT_THAT(on_chip({"scan", "dtlb-size", "--param", "N=64:128:64", "--db", table}).out,
                HasSubstr("L1D_TLB_MISS_NONSPEC?"));
  }
}

INSTANTIATE_TEST_SUITE_P(Simulated, ScrambledChip, testing::Values("m1", "m4"));

class IdentifyCommand : public testing::Test {
 protected:
  // A sweep that is enough to name INST_INT_ST.
  std::string sweep_stores(const std::string& name, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"sweep", "int-store", "simd-store", "int-load", "--backend", "sim",
                               "-o", scratch_.path(name)});
    run_ok(more);
    return scratch_.path(name);
  }

  Scratch scratch_;
};

TEST_F(IdentifyCommand, GivesEachIdItsKeysAndChecksAKnownChipsTable) {
  const std::string recording = sweep_stores("m1.jsonl");
  const nlohmann::json found = run_ok({"identify", recording, "--json"}).json();
  const nlohmann::json stores = find_by(found["events"], "id", "0x96");
  EXPECT_THAT(keys_of(stores), ElementsAre("candidates", "counters", "description", "evidence",
                                           "id", "meaning", "name", "name_inferred"));
  EXPECT_EQ(stores["name"], "INST_INT_ST");
  EXPECT_EQ(stores["counters"], nlohmann::json({5, 6, 7}));
  EXPECT_EQ(find_by(found["table"], "id", "0x96")["verdict"], "agrees");
  EXPECT_EQ(find_by(found["table"], "id", "0xc8")["verdict"], "untested");
  EXPECT_TRUE(find_by(found["table"], "verdict", "disagrees").is_null());
  EXPECT_THAT(run_ok({"identify", recording, "--why", "inst_int_st"}).out,
              HasSubstr("0x96 as INST_INT_ST: fits"));

  const std::string own = scratch_.write(
      "own.txt",
      "\xef\xbb\xbf"
      "class store = store\r\nevent MY_STORES : Stores\r\n  hold store : counts stores\r\n");
  EXPECT_THAT(run_ok({"identify", recording, "--meanings", own}).out, HasSubstr("MY_STORES"));
}

TEST_F(IdentifyCommand, InferredNamesStayMarkedThroughEveryTable) {
  const std::string blind = sweep_stores("blind.jsonl", {"--scramble", "3"});
  const std::string known = sweep_stores("known.jsonl");
  const std::string table = scratch_.path("events.tsv");
  run_ok({"identify", blind, "-o", table});
  const auto listed = [&](const std::string& file) {
    return run_ok({"events", "--chip", "unknown", "--db", file}).out;
  };
  EXPECT_THAT(listed(table), HasSubstr("INST_INT_ST?"));

  const auto exported = [&](const char* format) {
    return run_ok({"export", blind, "--db", table, "--format", format}).out;
  };
  EXPECT_THAT(listed(scratch_.write("again.tsv", exported("tsv"))), HasSubstr("INST_INT_ST?"));
  EXPECT_THAT(exported("markdown"), HasSubstr("INST_INT_ST?"));
  EXPECT_THAT(exported("linux"), HasSubstr("the name is inferred"));
  EXPECT_THAT(exported("perf-json"), HasSubstr("[inferred name]"));

  const std::string suggested = scratch_.path("suggested.tsv");
  run_ok({"diff", known, blind, "-o", suggested});
  EXPECT_THAT(listed(suggested), HasSubstr("INST_SIMD_ST?"));
  const std::string rows = run_ok({"diff", blind, known, "--csv"}).out;
  EXPECT_THAT(listed(scratch_.write("diff.csv", rows)), HasSubstr("INST_SIMD_ST?"));

  const CliResult mixed = run_cli({"identify", blind, known});
  EXPECT_EQ(mixed.status, 2);
  EXPECT_THAT(mixed.err, HasSubstr("its ids may mean other things"));
}

TEST(BuiltInMeanings, AskOnlyForPairsThatExist) {
  const std::string listed = run_ok({"snippets", "--csv"}).out;
  for (const Meaning& meaning : built_in_meanings().events) {
    for (const std::string& pair : meaning.pairs) EXPECT_THAT(listed, HasSubstr("\n" + pair + ","));
  }
}

}  // namespace
}  // namespace m1pmu
