#include <gmock/gmock.h>

#include <map>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

CliResult run_table_on_sim(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"table", "--backend", "sim"});
  return run_cli(arguments);
}

// By "FROM TO", with "<=" before a bound.
std::map<std::string, double> latencies_in_row(const nlohmann::json& row) {
  std::map<std::string, double> latencies;
  for (const nlohmann::json& one : row.at("latency")) {
    std::string key = one.at("at_most") ? "<=" : "";
    key.append(one.at("from")).append(" ").append(one.at("to"));
    latencies[key] = std::max(latencies[key], one.at("cycles").get<double>());
  }
  return latencies;
}

TEST(TableCommand, GivesTheFiguresOfEachKindOfOperand) {
  using Latencies = std::map<std::string, double>;
  const CliResult result = run_table_on_sim(
      {"--json", "madd x0, x1, x2, x3", "fcsel d0, d1, d2, eq", "fcvtzs x0, d1", "mov x0, x1",
       "ldr x0, [x1], #-256", "udiv x0, x1, x2", "fmla v0.8h, v1.8h, v2.h[1]", "cinc x0, x1, eq",
       "adcs x0, x1, x2", "swp x0, x1, [x2]", "br x0"});
  ASSERT_EQ(result.status, 0) << result.err;
  const nlohmann::json rows = result.json().at("results");
  const auto row = [&](const char* text) { return find_by(rows, "instruction", text); };
  const auto latencies = [&](const char* text) { return latencies_in_row(row(text)); };
  EXPECT_EQ(latencies("madd x0, x1, x2, x3"),
            (Latencies{{"x1 x0", 3}, {"x2 x0", 3}, {"x3 x0", 1}}));
  EXPECT_EQ(row("madd x0, x1, x2, x3").at("throughput"), 1);
  EXPECT_EQ(latencies("fcsel d0, d1, d2, eq"),
            (Latencies{{"d1 d0", 2}, {"d2 d0", 2}, {"flags d0", 2}}));
  EXPECT_EQ(latencies("cinc x0, x1, eq"), (Latencies{{"x1 x0", 1}, {"flags x0", 1}}));
  EXPECT_EQ(latencies("fcvtzs x0, d1"), (Latencies{{"d1 x0", 8}}));
  EXPECT_EQ(latencies("mov x0, x1"), (Latencies{{"x1 x0", 0}}));
  EXPECT_EQ(latencies("ldr x0, [x1], #-256"), (Latencies{{"x1 x0", 4}, {"x1 x1", 1}}));
  EXPECT_EQ(row("udiv x0, x1, x2").at("latency").front().at("cycles"), 7);
  EXPECT_EQ(row("udiv x0, x1, x2").at("latency").back().at("cycles"), 9);
  EXPECT_EQ(row("fmla v0.8h, v1.8h, v2.h[1]").at("throughput"), 0.25);
  EXPECT_EQ(row("adcs x0, x1, x2").at("throughput"), 0.333);
  EXPECT_EQ(row("swp x0, x1, [x2]").at("throughput"), 3);
  EXPECT_EQ(row("br x0").at("uops").at("retired"), 1);
}

TEST(TableCommand, NumbersTheOperandsThatShareAName) {
  const CliResult result = run_table_on_sim({"--no-pipes", "ld1 {v0.16b}, [x0], x0"});
  EXPECT_THAT(result.out,
              HasSubstr("x0->v0: 4; x0->x0 (operands 2->2): 1; x0->x0 (operands 3->2): 1\n"));
}

TEST(TableCommand, ArithmeticOnSpIsAChainOnOnePipe) {
  const CliResult result = run_table_on_sim({"sub sp, sp, #32"});
  EXPECT_THAT(result.out, testing::ContainsRegex("sub sp, sp, #32 +1 +1 +1 +1 +0 +0 +u1-6"));
}

TEST(TableCommand, ReadsInstructionsAsPeopleCopyThem) {
  const Scratch scratch;
  const std::string listing =
      scratch.write("listing.s",
                    "k.o:     file format elf64-littleaarch64\n\n0000000000000084 <f>:\n"
                    "  84:\t8b020023 \tadd\tx3, x1, x2\n");
  const std::string macos = scratch.write(
      "macos.s", "\t.globl\t_f    ; -- Begin function f\n_f:    ; @f\n\tmul\tx0, x1, x2 ; slow\n");
  const CliResult result = run_table_on_sim(
      {"--json", "--no-pipes", listing, macos, "fmla.4s v0, v1, v2", "mov x0, #1 ; =0x1",
       "ldr x0, [x0, _a@PAGEOFF]", "0x0000aaaaaaaa079c <+24>: eor w2, w2, w0", "cbz x0, b8"});
  ASSERT_EQ(result.status, 0) << result.out << result.err;
  std::vector<std::string> instructions;
  const nlohmann::json rows = result.json().at("results");
  for (const nlohmann::json& row : rows) instructions.push_back(row.at("instruction"));
  EXPECT_THAT(
      instructions,
      testing::ElementsAre("add x3, x1, x2", "mul x0, x1, x2", "fmla v0.4s, v1.4s, v2.4s",
                           "mov x0, #1", "ldr x0, [x0, :lo12:_a]", "eor w2, w2, w0", "cbz x0, b8"));
  const nlohmann::json other = run_table_on_sim({"--json", "--no-pipes", "cbz x0, c4"}).json();
  EXPECT_EQ(rows.back().at("throughput"), other.at("results").at(0).at("throughput"));
  EXPECT_EQ(result.out.find("did not end"), std::string::npos);
}

TEST(TableCommand, NeedsOnlyTheFixedCounters) {
  const CliResult result =
      run_table_on_sim({"--json", "--scramble", "5", "--noise", "1", "mul x0, x1, x2"});
  const nlohmann::json row = result.json().at("results").at(0);
  EXPECT_NEAR(row.at("latency").at(0).at("cycles").get<double>(), 3, 0.1);
  EXPECT_NEAR(row.at("throughput").get<double>(), 0.5, 0.02);
  EXPECT_TRUE(row.at("uops").at("retired").is_null());
}

TEST(TableCommand, GoesOnPastWhatCannotBeMeasured) {
  const CliResult result = run_table_on_sim(
      {"add x0, x1", "mrs x0, ttbr0_el1", "svc #0", "brk #1", "add x0, sp, #16", "eor x0, x1, x2"});
  EXPECT_EQ(result.status, 1);
  for (const char* reason :
       {"operand 3", "lacks it", "system calls", "breakpoint", "stack pointer"}) {
    EXPECT_THAT(result.out, HasSubstr(reason));
  }
  EXPECT_THAT(result.out, testing::ContainsRegex("eor x0, x1, x2 +1 +0.167"));
}

TEST(TableCommand, AFormOfTheCatalogueThatTheCoreLacksIsNoFailure) {
  const CliResult result = run_table_on_sim({"bfmmla"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("this core lacks it"));
}

// One after another, failing exclusive stores are each replayed some 70 times.
TEST(TableCommand, ReplaysAreNotUops) {
  const CliResult result = run_table_on_sim({"stxr w0, w1, [x6]", "--no-pipes", "--json"});
  EXPECT_EQ(result.json()["results"][0]["uops"]["memory"], 1) << result.out;
}

TEST(TableCommand, ResumesToTheSameRecording) {
  const Scratch scratch;
  const auto record = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"cmp x0, x1", "ldr x0, [x1]"});
    return run_table_on_sim(arguments).out;
  };
  const std::string whole = record({"cset x0, eq", "-o", scratch.path("whole")});
  record({"-o", scratch.path("parts")});
  EXPECT_EQ(record({"cset x0, eq", "--resume", scratch.path("parts")}), whole);
  EXPECT_EQ(run_cli({"analyze", "--table", scratch.path("parts")}).out, whole);
  EXPECT_THAT(run_table_on_sim({"cmp x0, x1", "-e", "0x97", "--resume", scratch.path("parts")}).err,
              HasSubstr("without these ids"));
}

TEST(TableCommand, CountsEveryLiveIdOnAChipWithNoNames) {
  const Scratch scratch;
  const auto raised_ids = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(),
                     {"ldr x0, [x1]", "nop", "--live-ids", "--force", "-o", scratch.path("r")});
    run_table_on_sim(arguments);
    const CliResult pair =
        run_cli({"analyze", "--json", "--all", scratch.path("r"), "--pair", "ldr x0, [x1]:nop"});
    std::size_t raised = 0;
    const nlohmann::json events = pair.json().at("results").at(0).at("events");
    for (const nlohmann::json& event : events) {
      raised += event.at("real") == 1 && event.at("fake") == 0 ? 1 : 0;
    }
    return raised;
  };
  const std::size_t with_names = raised_ids({});
  EXPECT_GE(with_names, 5U);
  EXPECT_EQ(raised_ids({"--scramble", "3"}), with_names);
}

TEST(TableCommand, PrintsATestThatMeasureRuns) {
  const Scratch scratch;
  const std::string madd = "madd x0, x1, x2, x3";
  EXPECT_THAT(run_cli({"table", madd, "--tests"}).out, HasSubstr("4  Latency 1->4: x3 to x0"));
  const CliResult printed = run_cli({"table", madd, "--print", "x1 to x0"});
  EXPECT_EQ(printed.out, run_cli({"table", madd, "--print", "2"}).out);
  const CliResult measured = run_cli({"measure", "--backend", "sim", "--samples", "3", "-e",
                                      "cycles", scratch.write("test.s", printed.out)});
  EXPECT_THAT(measured.out, HasSubstr("3.00 cycles a repetition"));
  EXPECT_EQ(run_cli({"table", madd, "--print", "99"}).status, 2);
  EXPECT_EQ(run_cli({"table", "madd", "--print", "1"}).status, 2);
}

}  // namespace
}  // namespace m1pmu
