// Each command that takes a metric in -e shows it, and `analyze` shows it again.
#include <gmock/gmock.h>

#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class MetricsShown : public CodeOnSimulator {
 protected:
  std::string analyze(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"analyze", scratch_.path("r.jsonl")});
    return run_cli(options).out;
  }

  // A chain of 3 cycles hides up to 23 nops, so IPC climbs to 8 and stays there.
  CliResult scan(const std::string& events) const {
    return run(
        "scan",
        {file("nops.s", "//@ param N=1\n//@ iterations 10\nmul x0, x0, x0\n.rept N\nnop\n.endr\n"),
         "--param", "N=2:8:3", "-e", events, "-o", "r.jsonl", "--force"});
  }
};

TEST_F(MetricsShown, AScanDrawsARatioInPlaceOfItsEvents) {
  const CliResult scanned = scan("ipc");
  const nlohmann::json curve = result(scanned);
  EXPECT_EQ(curve["event"]["name"], "ipc");
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_NEAR(curve["points"][i]["value"].get<double>(), static_cast<double>(i) + 1, 0.02);
    EXPECT_EQ(curve["points"][i]["ratios"]["ipc"], curve["points"][i]["value"]);
  }
  EXPECT_EQ(analyze({"--json"}), scanned.out);
  EXPECT_THAT(analyze({"--svg", scratch_.path("p.svg")}),
              AllOf(HasSubstr("ipc: Instructions a cycle"), HasSubstr("8  3.00    3.00\n"),
                    HasSubstr("no knee in ipc"), Not(HasSubstr("INST_ALL"))));
  EXPECT_THAT(scratch_.read("p.svg"), HasSubstr("ipc: Instructions a cycle"));
  EXPECT_THAT(analyze({"--csv"}), ContainsRegex(",nops,8,,ipc,(3|2\\.99)"));
}

TEST_F(MetricsShown, AScanDrawsTheShares) {
  const nlohmann::json point = result(scan("topdown"))["points"][2];
  EXPECT_NEAR(point["topdown"]["useful"].get<double>(), 3.0 / 8, 0.01);
  EXPECT_EQ(point["bottleneck"]["share"], "processing");
  EXPECT_THAT(analyze(), AllOf(HasSubstr("* useful"), Not(HasSubstr("RETIRE_UOP"))));
}

TEST_F(MetricsShown, AScanHasTheKneesOfWhatIsNamedFirst) {
  EXPECT_EQ(result(scan("instructions,ipc"))["points"][0]["value"], 3);
  EXPECT_THAT(analyze(), AllOf(HasSubstr("no knee in INST_ALL"), HasSubstr("ipc: ")));
  EXPECT_THAT(analyze({"--scan", "nops", "-e", "ipc"}), HasSubstr("no knee in ipc"));
  EXPECT_THAT(analyze({"--scan", "nops", "-e", "mix_branch"}),
              HasSubstr("INST_BRANCH, which mix_branch needs, was not counted"));
}

TEST_F(MetricsShown, AShareOfNothingIsNoValueAndNoFailure) {
  EXPECT_TRUE(result(scan("l1d_load_miss_rate"))["points"][0]["value"].is_null());
  EXPECT_THAT(analyze(), HasSubstr("l1d_load_miss_rate has no value at any point"));
}

TEST_F(MetricsShown, ATimelineGivesItAtEachCycle) {
  const CliResult timed = run("timeline", {file("muls.s", "//@ unroll 100\nmul x0, x0, x0\n"), "-e",
                                           "ipc", "--cycles", "100:500:100", "-o", "r.jsonl"});
  const nlohmann::json timeline = result(timed);
  EXPECT_NEAR(timeline["ratios"]["ipc"].get<double>(), 1.0 / 3, 0.02);
  EXPECT_NEAR(timeline["metric_series"][0]["points"][1]["value"].get<double>(), 1.0 / 3, 0.02);
  EXPECT_EQ(analyze({"--json"}), timed.out);
  EXPECT_THAT(analyze(),
              AllOf(HasSubstr("ipc: Instructions a cycle"), ContainsRegex("ipc +0\\.3")));
  EXPECT_THAT(analyze({"--csv", "--per-cycle"}), ContainsRegex(",ipc,200,,0\\.3"));
}

TEST_F(MetricsShown, ASweepGivesItForEachSide) {
  const CliResult swept =
      run("sweep", {"l1d-load-miss", "-e", "l1d_load_miss_rate", "-o", "r.jsonl"});
  const auto rate_of = [&](const char* side) {
    return find_by(swept.json()["results"], "name", side)
        .at("ratios")
        .at("l1d_load_miss_rate")
        .get<double>();
  };
  EXPECT_NEAR(rate_of("l1d-load-miss/real"), 0.94, 0.03);
  EXPECT_NEAR(rate_of("l1d-load-miss/fake"), 0, 0.01);
  EXPECT_EQ(analyze({"--json"}), swept.out);
  EXPECT_THAT(analyze({"--csv"}), HasSubstr("l1d-load-miss/real,l1d_load_miss_rate,0.9"));
  EXPECT_THAT(
      analyze({"--pair", "l1d-load-miss/fake:l1d-load-miss/real", "-e", "l1d_load_miss_rate"}),
      ContainsRegex("l1d_load_miss_rate +9.\\..%"));
}

}  // namespace
}  // namespace m1pmu
