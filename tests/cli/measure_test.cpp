#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

CliResult measure_on_sim(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"measure", "--backend", "sim", "--samples", "3", "--json"});
  return run_cli(arguments);
}

std::vector<double> measured_values(const CliResult& run) {
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  std::vector<double> values;
  const nlohmann::json events = run.json().at("results").at(0).at("events");
  for (const auto& event : events) values.push_back(event.at("value"));
  return values;
}

TEST(Measure, ALoadIsALoadAndNoMore) {
  EXPECT_THAT(measured_values(measure_on_sim(
                  {"--asm", "ldr x0, [x28]", "-e", "inst_int_ld,inst_ldst,inst_int_alu"})),
              ElementsAre(1, 1, 0));
}

TEST(Measure, ALatencyIsWholeEvenWithNoUnrolling) {
  EXPECT_THAT(
      measured_values(measure_on_sim({"--asm", "mul x0, x0, x1\n//@ unroll 1", "-e", "cycles"})),
      ElementsAre(testing::DoubleNear(3, 0.01)));
}

TEST(Measure, KeepsItsJsonKeys) {
  const nlohmann::json document = measure_on_sim({"--asm", "nop", "--asm", "frob"}).json();
  EXPECT_THAT(keys_of(document), ElementsAre("results", "source"));
  EXPECT_THAT(keys_of(document["source"]),
              ElementsAre("backend", "chip", "core", "credit", "simulated"));
  const nlohmann::json& results = document["results"];
  EXPECT_THAT(keys_of(results[0]), ElementsAre("assumptions", "cycles", "dropped", "events", "ipc",
                                               "name", "repetition", "runs", "status", "warnings"));
  EXPECT_THAT(keys_of(results[0]["events"][0]), ElementsAre("id", "interval", "name", "value"));
  EXPECT_THAT(keys_of(results[1]),
              ElementsAre("assumptions", "error", "name", "repetition", "status", "warnings"));
  EXPECT_THAT(keys_of(results[1]["error"]), ElementsAre("file", "kind", "line", "message"));
}

TEST(Measure, LabelsLiteralsAndTablesWorkInEveryCopy) {
  const Scratch scratch;
  const std::string file = scratch.write("labels.s", R"(//@ unroll 5
//@ real
    ldr  x0, =0x123456789abc
    ldr  x1, =0x123456789abc + 1
    sub  x1, x1, x0
    adrp x2, table
    ldr  x2, [x2, :lo12:table]
    blr  x2
    ldr  x3, =again
again:
    subs x1, x1, #1
    b.ne again
//@ support
    .balign 8
table:
    .quad callee
callee:
    add  x1, x1, #2
    ret
)");
  EXPECT_THAT(measured_values(measure_on_sim({file, "-e", "instructions,inst_branch_cond"})),
              ElementsAre(15, 3));
}

TEST(Measure, TheLoopLeavesTheFlagsAlone) {
  EXPECT_THAT(measured_values(measure_on_sim(
                  {"--setup", "cmp x0, #1", "--asm", "b.mi 1f; nop; 1:", "-e", "instructions"})),
              ElementsAre(1));
}

TEST(Measure, ALoopTooLongForCbnzStillCountsExactly) {
  const Scratch scratch;
  const std::string file = scratch.write("long.s", "//@ unroll 270000\n//@ iterations 2\nnop");
  EXPECT_THAT(measured_values(measure_on_sim({file, "-e", "instructions"})), ElementsAre(1));
}

TEST(Measure, ParametersAndSidesCanBeChosen) {
  const Scratch scratch;
  const std::string file = scratch.write(
      "pair.s",
      "//@ param N=2\n//@ events instructions\n//@ real\n.rept N\nnop\n.endr\n//@ fake\nnop");
  EXPECT_THAT(measured_values(measure_on_sim({file})), ElementsAre(2));
  EXPECT_THAT(measured_values(measure_on_sim({"--param", "n=3", file})), ElementsAre(3));
  EXPECT_THAT(measured_values(measure_on_sim({"--side", "fake", file})), ElementsAre(1));
}

TEST(Measure, AFileGivesOneResultHoweverItWasSaved) {
  const Scratch scratch;
  const std::string clean = "// Loads.\n//@ memory 4KiB\n//@ real\nldr x0, [x28]\n//@ fake\nnop\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : clean) utf16 += {c, '\0'};
  const std::string expected = measure_on_sim({scratch.write("a.s", clean)}).out;
  for (const std::string& saved : std::vector<std::string>{
           utf16, "\xef\xbb\xbf" + clean, "// caf\xe9\r\n//@ real\r\nldr x0, [x28]\r\n",
           "\n\n// @ REAL\n\nLDR\xc2\xa0X0, [X28]"}) {
    EXPECT_EQ(measure_on_sim({scratch.write("a.s", saved)}).out, expected);
  }
}

TEST(Measure, OneBadSnippetCostsNoOtherItsResult) {
  const CliResult run =
      measure_on_sim({"absent.s", "int-load", "--asm", "1: b 1b", "--timeout", "2"});
  EXPECT_EQ(run.status, 1);
  const nlohmann::json results = run.json()["results"];
  EXPECT_EQ(results[0]["error"]["kind"], "usage");
  EXPECT_EQ(results[1]["status"], "ok");
  EXPECT_EQ(results[2]["error"]["kind"], "timeout");
}

TEST(Measure, AnErrorNamesTheOptionThatHoldsTheCode) {
  const auto place_of = [](const std::string& setup, const std::string& code) {
    const nlohmann::json error =
        measure_on_sim({"--setup", setup, "--asm", code}).json()["results"][0]["error"];
    return error["file"].get<std::string>() + ":" + error["line"].dump();
  };
  EXPECT_EQ(place_of("nop", "frob"), "--asm:1");
  EXPECT_EQ(place_of("frob", "nop"), "--setup:1");
}

TEST(Measure, NotEvenForceReplacesTheSnippet) {
  const Scratch scratch;
  const std::string file = scratch.write("a.s", "nop");
  EXPECT_EQ(measure_on_sim({file, "-o", file, "--force"}).status, 2);
  EXPECT_EQ(scratch.read("a.s"), "nop");
}

TEST(Measure, AWrongCommandLineReplacesNoFile) {
  const Scratch scratch;
  const std::string file = scratch.write("kept", "old");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{}, "--force"},
      {{"--force", "-e", "inst_lsdt"}, "INST_LDST"},
      {{"--force", "-e", "0x5b3"}, "0x5b3"},
      {{"--force", "--param", "N=1:9"}, "scan"},
      {{"--force", "--param", "Q=1"}, "no parameter 'Q'"},
      {{"--force", "--timeout", "nan"}, "--timeout"},
      {{"--force", "--core", "x"}, "p|e"}};
  for (auto each : cases) {
    each.first.insert(each.first.end(), {"--asm", "nop", "-o", file});
    const CliResult run = measure_on_sim(each.first);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(each.second));
    EXPECT_EQ(scratch.read("kept"), "old");
  }
}

TEST(Measure, FindsTheCountersOfAnEventWhoseTableLacksThem) {
  const TemporaryFolder folder;
  const std::string store = folder.path() / "store.s";
  write_file(store, "//@ real\nstr x0, [x28]\n//@ fake\nnop\n", IfExists::Refuse);
  const nlohmann::json sweep =
      run_cli({"sweep", "--backend", "sim", "--scramble", "11", store, "--json"}).json();
  std::string rows;
  std::size_t restricted = 0;
  for (const auto& event : sweep.at("results").at(0).at("events")) {
    if (event.at("real") != 1 || event.at("fake") != 0 || event.at("counters").size() > 3) continue;
    rows += event.at("id").get<std::string>() + "\tSTORE_" + std::to_string(++restricted) + "\n";
  }
  ASSERT_GE(restricted, 2U);
  const std::string table = folder.path() / "t.tsv";
  write_file(table, rows, IfExists::Refuse);
  // Speculative events also count the few stores behind the mispredicted end of the loop.
  EXPECT_THAT(
      measured_values(measure_on_sim({"--scramble", "11", "--db", table, store, "-e", "store_*"})),
      testing::Pointwise(testing::DoubleNear(0.01), std::vector<double>(restricted, 1)));
}

TEST(Measure, ASlowRepetitionGetsAShortRun) {
  const std::string inner_loop = "mov x2, #500; 1: subs x2, x2, #1; b.ne 1b";
  EXPECT_THAT(measured_values(measure_on_sim({"--asm", inner_loop, "-e", "instructions"})),
              ElementsAre(1001));
  EXPECT_THAT(
      measured_values(measure_on_sim({"--asm", ".rept 250000; nop; .endr", "-e", "instructions"})),
      ElementsAre(250'000));
}

TEST(Measure, ARareEventGetsALongRun) {
  const std::string code =
      "add x1, x1, #1; cmp x1, #8, lsl 12; b.ne 1f; mov x1, #0; ldr x0, [x28]; 1:\n//@ expect "
      "1/32768";
  EXPECT_THAT(measured_values(measure_on_sim({"--asm", code, "-e", "inst_int_ld"})),
              ElementsAre(testing::DoubleNear(1.0 / 32768, 1e-6)));
}

TEST(Measure, AnEventTooRareToWaitForIsNotBlamedOnAnEndlessLoop) {
  EXPECT_THAT(measure_on_sim({"--asm", "nop\n//@ expect 1e-9", "--timeout", "1"}).out,
              HasSubstr("to hold 20 events at 'expect 1e-09'"));
}

}  // namespace
}  // namespace m1pmu
