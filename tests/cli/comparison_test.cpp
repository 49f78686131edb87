#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

class Comparing : public CodeOnSimulator {
 protected:
  // `slow` is a chain of 8 multiplies that ends in memory, and `fast` one of 2.
  std::string kernels(const std::string& more_in_slow = "") const {
    const auto function = [](const std::string& name, int multiplies, const std::string& more) {
      return ".globl " + name + "\n" + name + ": .rept " + std::to_string(multiplies) +
             "\nmul x1, x1, x1\n.endr\n" + more + "\nstr x1, [x0]\nret\n";
    };
    return file("k.s",
                "//@ iterations 4\n" + function("slow", 8, more_in_slow) + function("fast", 2, ""));
  }

  CliResult text(std::vector<std::string> arguments) const {
    return run_cli(std::move(arguments), {.folder = scratch_.path()});
  }

  CliResult gate(std::vector<std::string> options, const std::string& more_in_slow = "") const {
    options.insert(options.end(), {kernels(more_in_slow), "--function", "slow", "--args", "mem,3"});
    return measure(options);
  }
};

TEST_F(Comparing, AListGivesOneTableThatAnalyzeRepeats) {
  const CliResult live =
      text({"measure", "--backend", "sim", kernels(), "--function", "s*,gone,fast", "--args",
            "mem,3", "--per", "2*2", "--samples", "1", "-e", "instructions", "-o", "out"});
  EXPECT_EQ(live.status, 1);
  EXPECT_THAT(live.out, testing::ContainsRegex("k:slow +[0-9.]+ +1.00 +[0-9.]+ +2.25\n"
                                               "  k:fast +[0-9.]+ +0.[0-9]+ +[0-9.]+ +0.750\n"));
  EXPECT_THAT(live.out, testing::HasSubstr("k:gone: error"));
  EXPECT_THAT(live.out, testing::HasSubstr("timing: throughput"));
  EXPECT_EQ(text({"analyze", "out", "--svg", "p.svg"}).out, live.out);
  EXPECT_THAT(scratch_.read("p.svg"), testing::HasSubstr("k:fast"));
  const nlohmann::json first = text({"analyze", "out", "--json"}).json()["results"][0];
  EXPECT_EQ(first["per"], 4);
  EXPECT_EQ(first["events"][0]["value"], 9);
  EXPECT_THAT(text({"analyze", "out", "--csv"}).out,
              testing::HasSubstr(",cycles,per,ratio,timing\n"));
}

TEST_F(Comparing, ScansShareAPlotAndEachPointHasItsElements) {
  const CliResult live = text({"scan", "--backend", "sim", kernels(), "--function", "slow,fast",
                               "--args", "mem,N", "--param", "N=1:3:2", "--per", "N", "-e",
                               "instructions", "--samples", "1", "-o", "out"});
  EXPECT_THAT(live.out, testing::HasSubstr("* k:slow\n          o k:fast\n"));
  EXPECT_THAT(live.out, testing::ContainsRegex("INST_ALL +3 +3.00 +1.00 +0.33\n"));
  const nlohmann::json point = text({"analyze", "out", "--json"}).json()["results"][0]["points"][1];
  EXPECT_EQ(point["per"], 3);
  EXPECT_EQ(point["value"], 9);
}

TEST_F(Comparing, RefusesAPerThatIsNoCountOfElements) {
  for (const char* per : {"0", "-4", "M", "N/8"}) {
    EXPECT_EQ(measure({"--asm", "nop", "--param", "N=4", "--per", per}).status, 2) << per;
  }
}

TEST_F(Comparing, LatencyIsTheChainOfAVoidFunction) {
  const nlohmann::json results =
      call(kernels(), "slow,fast", "mem,3", "instructions", {"--latency"}).json()["results"];
  EXPECT_EQ(results[0]["timing"], "latency");
  EXPECT_EQ(results[0]["events"][0]["value"], 9);
  // A multiply takes 3 cycles.
  EXPECT_NEAR(results[0]["cycles"], 8 * 3, 2);
  EXPECT_NEAR(results[0]["cycles"].get<double>() - results[1]["cycles"].get<double>(), 6 * 3, 0.1);
}

TEST_F(Comparing, AGateFailsOnOneMoreInstructionAndRefusesWhatCouldNotFail) {
  ASSERT_EQ(gate({"-o", "base"}).status, 0);
  const auto against = [&](const std::string& limits, std::vector<std::string> options = {},
                           const std::string& more = "") {
    options.insert(options.end(), {"--baseline", "base", "--fail-above", limits});
    return gate(options, more);
  };
  EXPECT_EQ(result(against("0%,instructions=0%"))["gate"], "pass");
  const CliResult longer = against("instructions=0%", {}, "nop");
  EXPECT_EQ(longer.status, 1);
  EXPECT_THAT(longer.err, testing::HasSubstr("over 0% above its baseline: 10 against 9, +11.1%"));

  for (const char* limits : {"ipc=1%", "inst_int_ld=1%", "1e9%", "5%,cycles=1%"}) {
    EXPECT_EQ(against(limits).status, 2) << limits;
  }
  const std::vector<std::vector<std::string>> others = {
      {"--core", "e"}, {"--latency"}, {"--noise", "1"}, {"-o", "base", "--force"}};
  for (const auto& options : others) EXPECT_EQ(against("5%", options).status, 2) << options[0];
  EXPECT_EQ(measure({"--asm", "nop", "--baseline", "base", "--fail-above", "5%"}).status, 2);
}

}  // namespace
}  // namespace m1pmu
