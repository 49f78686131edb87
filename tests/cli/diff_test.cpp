#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class DiffCommand : public testing::Test {
 protected:
  // Runs a command on the simulator, and gives the path of its recording.
  std::string record(std::vector<std::string> arguments) {
    std::string path = scratch_.path(std::to_string(++recordings_) + ".jsonl");
    arguments.insert(arguments.end(), {"--backend", "sim", "-o", path});
    const CliResult result = run_cli(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return path;
  }

  std::string sweep_ids(const std::string& ids) {
    return record({"sweep", "int-store", "int-load", "-e", ids});
  }

  Scratch scratch_;
  int recordings_ = 0;
};

TEST_F(DiffCommand, DoesNotMatchEventsAcrossRangesOfIds) {
  const std::string low = sweep_ids("0x95-0x96");
  const std::string high = sweep_ids("0xa6-0xa7");
  const std::string both = sweep_ids("0x96,0xa6");
  EXPECT_THAT(run_cli({"diff", low, high}).out, HasSubstr("no ids in common"));
  const nlohmann::json apart = run_cli({"diff", low, high, "--json"}).json();
  for (const char* key : {"matches", "only_a", "only_b"}) EXPECT_THAT(apart[key], IsEmpty()) << key;
  EXPECT_EQ(apart["not_measured_in_b"].size(), 2U);

  const nlohmann::json overlap = run_cli({"diff", low, both, "--json"}).json();
  ASSERT_EQ(overlap["matches"].size(), 1U);
  EXPECT_EQ(overlap["matches"][0]["a"], overlap["matches"][0]["b"]);
  EXPECT_THAT(overlap["only_a"], IsEmpty());
  EXPECT_EQ(overlap["not_measured_in_b"][0]["id"], "0x95");
  EXPECT_EQ(overlap["not_measured_in_a"][0]["id"], "0xa6");
}

TEST_F(DiffCommand, TakesOtherMemorySetUpOrSupportCodeForAnotherMeasurement) {
  const std::string base = "//@ real\nldr x0, [x28]\n";
  const auto measure = [&](const std::string& more) {
    return record({"measure", scratch_.write("one.s", base + more), "-e", "0x95"});
  };
  const std::string first = measure("");
  EXPECT_EQ(run_cli({"diff", first, measure("// Only a comment differs.\n")}).status, 0);
  for (const char* more :
       {"//@ memory 64MiB\n", "//@ setup\nmov x1, #1\n", "//@ support\nhelper: ret\n"}) {
    EXPECT_THAT(run_cli({"diff", first, measure(more)}).err, HasSubstr("no measurement in common"))
        << more;
  }
}

TEST_F(DiffCommand, GivesEachSideItsOwnNames) {
  const std::string one = sweep_ids("0x95");
  const std::string names = scratch_.write("t.tsv", "id\tname\n0x95\tMY_LOADS\n");
  for (const std::string side : {"a", "b"}) {
    const nlohmann::json match =
        run_cli({"diff", one, one, "--db-" + side, names, "--json"}).json()["matches"][0];
    EXPECT_EQ(match[side][0]["name"], "MY_LOADS");
    EXPECT_EQ(match[side == "a" ? "b" : "a"][0]["name"], "INST_INT_LD");
  }
}

TEST_F(DiffCommand, EachOfTwoScrambledChipsInOneFileCanBePicked) {
  record({"measure", "nop", "int-load", "-e", "cycles", "--scramble", "11"});
  record({"measure", "nop", "-e", "cycles", "--scramble", "12"});
  const std::string joined =
      scratch_.write("joined.jsonl", scratch_.read("1.jsonl") + scratch_.read("2.jsonl"));
  EXPECT_THAT(run_cli({"analyze", joined}).err, HasSubstr("(sim, scramble 12 of m1)"));
  for (const auto& [option, value, results] :
       {std::tuple{"--part", "1", 2U}, {"--part", "2", 1U}, {"--scramble", "12", 1U}}) {
    const CliResult picked = run_cli({"analyze", joined, option, value, "--json"});
    EXPECT_EQ(picked.err, "");
    EXPECT_EQ(picked.json()["results"].size(), results);
  }
  EXPECT_EQ(run_cli({"analyze", joined, "--part", "3"}).status, 2);
  EXPECT_THAT(run_cli({"diff", joined, joined}).out, HasSubstr("only in A: int-load"));
  EXPECT_THAT(run_cli({"diff", joined, joined, "--part-a", "2"}).out,
              HasSubstr("only in B: int-load"));
}

}  // namespace
}  // namespace m1pmu
