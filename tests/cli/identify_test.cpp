#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <map>
#include <regex>

#include "analysis/identify/meanings.h"
#include "cli/true_names.h"
#include "recording/file.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// N sweeps N chips of every generation, with the two types of core in turn, and takes 120 subsets
// of the pairs from each.
constexpr const char* kIdentifyChipsVariable = "M1PMU_IDENTIFY_CHIPS";

CliResult run_ok(const std::vector<std::string>& arguments) {
  CliResult result = run_cli(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  return result;
}

std::uint64_t chips_asked_for() {
  const char* asked = std::getenv(kIdentifyChipsVariable);
  return asked != nullptr ? std::stoul(asked) : 0;
}

void expect_no_wrong_claim_from_subsets(const Recording& sweep, const TrueNames& truth,
                                        std::uint64_t seed) {
  const std::size_t draws = chips_asked_for() > 0 ? 120 : 12;
  Random random(seed);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const Recording part = some_pairs_of(sweep, draw, draws, random);
    std::string names;
    for (const Entry& entry : part.entries) names += " " + entry.name;
    EXPECT_THAT(truth.wrong_claims(identify(part)), IsEmpty()) << names;
  }
}

class ScrambledChip : public testing::TestWithParam<std::string> {};

TEST_P(ScrambledChip, GetsMostOfItsNamesBackAndNoWrongClaimFromAnyOfThePairs) {
  // The figures of docs/evidence.md for the first seed: the things that get a name, and all.
  const std::map<std::string, std::pair<std::size_t, std::size_t>> published = {{"m1", {54, 59}},
                                                                                {"m4", {66, 73}}};
  for (std::uint64_t seed = 1; seed <= std::max<std::uint64_t>(chips_asked_for(), 1); ++seed) {
    SCOPED_TRACE(seed);
    const Scratch scratch;
    const std::string recording = scratch.path("chip.jsonl");
    const std::string table = scratch.path("events.tsv");
    const std::vector<std::string> chip = {"--backend",  "sim",
                                           "--chip",     GetParam(),
                                           "--core",     seed % 2 == 1 ? "p" : "e",
                                           "--scramble", std::to_string(seed),
                                           "--seed",     std::to_string(seed)};
    const auto on_chip = [&](std::vector<std::string> arguments) {
      arguments.insert(arguments.end(), chip.begin(), chip.end());
      return run_ok(arguments);
    };
    on_chip({"sweep", "--noise", "1", "-o", recording});
    const Recording sweep = read_recording(recording).parts.at(0);
    const TrueNames truth({.chip = GetParam(), .scramble = seed});
    const Identification found = identify(sweep);
    const std::size_t named = found.count(Standing::Named) + found.count(Standing::Twin) / 2;
    fmt::print("{} {}: {} of {} named\n", GetParam(), seed, named, truth.things());
    EXPECT_THAT(truth.wrong_claims(found), IsEmpty());
    EXPECT_GE(named, 50U);
    if (seed == 1 && published.contains(GetParam())) {
      EXPECT_EQ(std::pair(named, truth.things()), published.at(GetParam()));
    }
    expect_no_wrong_claim_from_subsets(sweep, truth, seed);

    run_ok({"identify", recording, "-o", table});
    const std::string stores = scratch.write("stores.s", "str x0, [x28]\nstr x1, [x28, #8]\n");
    const std::string counted =
        on_chip({"measure", stores, "--db", table, "-e", "inst_int_st"}).out;
    EXPECT_THAT(counted, testing::ContainsRegex("INST_INT_ST\\? +2\\.00"));
    EXPECT_THAT(on_chip({"scan", "dtlb-size", "--param", "N=64:128:64", "--db", table}).out,
                HasSubstr("L1D_TLB_MISS_NONSPEC?"));
  }
}

std::vector<std::string> scrambled_chips() {
  if (chips_asked_for() == 0) return {"m1"};
  return {"m1", "m2", "m3", "m4", "m5"};
}

INSTANTIATE_TEST_SUITE_P(Simulated, ScrambledChip, testing::ValuesIn(scrambled_chips()));

// Release 1.1.0 swept eight pairs on a scrambled M4 into the .jsonl file. The .json file has the
// names and the rules that it found there.
std::string stored_sweep() { return source_folder() / "tests/cli/stored/scrambled-m4"; }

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
  EXPECT_THAT(keys_of(stores),
              ElementsAre("candidates", "counters", "description", "evidence", "id", "meaning",
                          "name", "name_inferred", "standing", "twin", "untested"));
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

// The pair's fake side is 255 nops and a mispredict, which once failed a check of MAP_INT_UOP.
TEST_F(IdentifyCommand, CallsNoEventAbsentAfterOnePair) {
  const std::string recording = scratch_.path("a.jsonl");
  run_ok({"sweep", "l1i-prefetch", "--backend", "sim", "--scramble", "7", "-o", recording});
  const nlohmann::json found = run_ok({"identify", recording, "--json"}).json();
  EXPECT_THAT(found["absent"], IsEmpty());
  EXPECT_FALSE(find_by(found["open"], "name", "MAP_INT_UOP").is_null());
}

TEST_F(IdentifyCommand, SaysOfTwinsInEveryOutputThatTheirOrderIsNotKnown) {
  const std::string recording = stored_sweep() + ".jsonl";
  const nlohmann::json found = run_ok({"identify", recording, "--json"}).json();
  std::map<std::string, int> totals;
  for (const nlohmann::json& event : found["events"]) {
    ++totals[event["standing"]];
    if (event["standing"] == "named") {
      EXPECT_THAT(event["candidates"], ElementsAre(event["name"]));
    }
  }
  const nlohmann::json first = find_by(found["events"], "name", "MAP_REWIND");
  ASSERT_EQ(first["standing"], "twins");
  const std::string one = first["id"];
  const std::string other = first["twin"];
  const nlohmann::json second = find_by(found["events"], "id", other);
  EXPECT_EQ(second["twin"], one);
  EXPECT_THAT(second["candidates"], ElementsAre("MAP_REWIND", "MAP_RECOVERY"));

  const std::string text = run_ok({"identify", recording}).out;
  EXPECT_THAT(text, HasSubstr(fmt::format("and {} got one of Apple's names", totals["named"])));
  EXPECT_THAT(text, HasSubstr(fmt::format("Another {} are twins", totals["twins"])));
  EXPECT_THAT(text, HasSubstr(fmt::format("{} {}  MAP_REWIND? MAP_RECOVERY?", one, other)));
  EXPECT_THAT(run_ok({"identify", recording, "--csv"}).out, HasSubstr(",twins," + other + ","));
  const std::string doubt =
      other + " count alike, and are MAP_REWIND and MAP_RECOVERY in either order";
  run_ok({"identify", recording, "-o", scratch_.path("events.tsv")});
  EXPECT_THAT(scratch_.read("events.tsv"), HasSubstr(doubt));
}

TEST_F(IdentifyCommand, FindsInAStoredSweepWhatItsReleaseFound) {
  const std::string stored = stored_sweep();
  const auto then = nlohmann::json::parse(read_text(stored + ".json", 1 << 20));
  nlohmann::json now;
  for (const auto& [command, key] : {std::pair("identify", "name"), {"explain", "rule"}}) {
    const nlohmann::json found = run_ok({command, stored + ".jsonl", "--json"}).json();
    for (const nlohmann::json& event : found["events"]) {
      if (!event[key].is_null()) now[key][event["id"].get<std::string>()] = event[key];
    }
  }
  EXPECT_EQ(now, then);
}

TEST_F(IdentifyCommand, DecidesNothingFromANameACommentOrANote) {
  const std::string stored = stored_sweep() + ".jsonl";
  Recording sweep = read_recording(stored).parts.at(0);
  {
    RecordingWriter writer(scratch_.path("reworded.jsonl"), IfExists::Replace);
    writer.begin(sweep.source);
    for (Entry& entry : sweep.entries) {
      entry.name = "reworded " + entry.name;
      entry.text = "// Something else.\n";
      entry.ran.warnings = entry.ran.assumptions = {"this core lacks it"};
      for (Measurement& side : entry.measurements) {
        side.name = "reworded " + side.name;
        side.text = fmt::format("// mul: {}\n{}", side.name, side.text);
        side.title = "Latency 1->2 roundtrip";
      }
      writer.append(entry);
    }
  }
  for (const char* command : {"identify", "explain"}) {
    std::string now = run_ok({command, scratch_.path("reworded.jsonl"), "--json"}).out;
    now = std::regex_replace(now, std::regex("reworded "), "");
    EXPECT_EQ(now, run_ok({command, stored, "--json"}).out) << command;
  }
}

TEST(BuiltInMeanings, AskOnlyForPairsThatExist) {
  const std::string listed = run_ok({"snippets", "--csv"}).out;
  for (const Meaning& meaning : built_in_meanings().events) {
    for (const std::string& pair : meaning.pairs) EXPECT_THAT(listed, HasSubstr("\n" + pair + ","));
  }
}

}  // namespace
}  // namespace m1pmu
