#include <gmock/gmock.h>

#include <array>
#include <cstdlib>

#include "base/text.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

constexpr std::array kMapFiles = {"recording.jsonl", "events.tsv", "instructions.csv", "atlas.html",
                                  "core.model"};

class MapCommand : public testing::Test {
 protected:
  CliResult map_into(const std::string& folder, std::vector<std::string> options) const {
    options.insert(options.begin(), {"map", "--backend", "sim", "-o", scratch_.path(folder)});
    if (std::getenv("M1PMU_FULL_MAP") == nullptr) {
      options.insert(options.end(), {"--fusion", "cmp x0, x1; b.eq"});
    }
    return run_cli(options, {.timeout = Seconds(600)});
  }

  // `abs` of a general register is an instruction that the M1 lacks.
  CliResult small_map(const std::string& folder, std::vector<std::string> options = {}) const {
    options.insert(options.end(), {"--pairs", "int-store", "int-load", "--forms", "mul x0, x1, x2",
                                   "abs x0, x1", "--probes", "return-stack"});
    return map_into(folder, options);
  }

  Scratch scratch_;
};

TEST_F(MapCommand, TakesAScrambledChipToNamesThatMeasureCanUse) {
  const bool full = std::getenv("M1PMU_FULL_MAP") != nullptr;
  std::vector<std::string> options = {"--scramble", "7", "--noise", "1", "--json"};
  if (!full) {
    options.insert(options.end(), {"--pairs", "int-store", "int-load", "--forms", "ldrb", "strb",
                                   "madd", "fmadd", "--probes", "l1d-size"});
  }
  const CliResult result = map_into("chip", options);
  ASSERT_EQ(result.status, 0) << result.err;
  const nlohmann::json summary = result.json();
  EXPECT_THAT(keys_of(summary),
              testing::ElementsAre("events", "failures", "files", "forms", "fusion", "known_names",
                                   "model", "sizes", "source"));
  EXPECT_GE(summary["events"]["with_rule"], full ? 30 : 10);
  EXPECT_GE(summary["forms"]["measured"], full ? 450 : 15);
  EXPECT_EQ(summary["fusion"]["fused"], full ? 17 : 1);
  EXPECT_THAT(scratch_.read("chip/atlas.html"), HasSubstr("\"fused\":true"));
  EXPECT_TRUE(summary["known_names"].is_null());
  EXPECT_NEAR(summary["sizes"]["l1d-size"], 128 * 1024, 4 * 1024);

  for (const auto& [code, stores] : {std::pair("str x0, [x28]", 1), {"ldr x0, [x28]", 0}}) {
    const CliResult counted =
        run_cli({"measure", "--backend", "sim", "--scramble", "7", "--json", "--db",
                 scratch_.path("chip/events.tsv"), "-e", "inst_int_st", "--asm", code});
    ASSERT_EQ(counted.status, 0) << counted.err;
    const nlohmann::json event = counted.json()["results"][0]["events"][0];
    EXPECT_EQ(event["value"], stores) << code;
    EXPECT_EQ(event["name_inferred"], true);
  }

  // The recording alone gives the names again.
  const std::string recording = scratch_.path("chip/recording.jsonl");
  const CliResult analysis = run_cli({"analyze", recording});
  EXPECT_EQ(analysis.status, 0) << analysis.out;
  EXPECT_EQ(run_cli({"analyze", recording, "--table", "--csv"}).out,
            scratch_.read("chip/instructions.csv"));
  EXPECT_THAT(run_cli({"export", recording, "--format", "tsv"}).out, HasSubstr("INST_INT_ST"));
  const nlohmann::json metrics = run_cli({"export", recording, "--format", "perf-metrics"}).json();
  EXPECT_EQ(find_by(metrics, "MetricName", "mix_store")["MetricExpr"],
            "(INST_INT_ST + INST_SIMD_ST) / instructions");
  EXPECT_THAT(run_cli({"events", "--db", recording, "inst_int_st"}).out, HasSubstr("INST_INT_ST?"));
  EXPECT_THAT(run_cli({"diff", recording, recording, "--json"}).out, HasSubstr("INST_INT_ST"));

  // Neither file is of use on another chip or core.
  for (const std::string& names : {scratch_.path("chip/events.tsv"), recording}) {
    for (const char* other : {"--scramble=8", "--scramble=7 --core=e", "--scramble=7 --chip=m2"}) {
      std::vector<std::string> command = {"measure", "--backend=sim", "--asm=nop", "--db", names};
      for (const std::string_view word : split_words(other)) command.emplace_back(word);
      const CliResult refused = run_cli(command);
      EXPECT_EQ(refused.status, 2) << other;
      EXPECT_THAT(refused.err, HasSubstr("core unknown-p (simulated, scramble 7 of m1)"));
      if (names == recording) break;  // it is slow to read
    }
  }

  // The id that Linux's driver would get for cycles counts them.
  const std::string driver = run_cli({"export", recording, "--format", "linux"}).out;
  const std::size_t cycles = driver.find("\tM1_PMU_PERFCTR_CORE_ACTIVE_CYCLE");
  ASSERT_NE(cycles, std::string::npos);
  EXPECT_THAT(driver.substr(0, cycles), HasSubstr("guess: only a candidate for this name"));
  EXPECT_THAT(driver, testing::ContainsRegex("CORE_ACTIVE_CYCLE] [^,]*BIT.0.,"));
  const std::string id = driver.substr(driver.find("0x", cycles), 4);
  const CliResult chain =
      run_cli({"measure", "--backend", "sim", "--scramble", "7", "--json", "--db",
               scratch_.path("chip/events.tsv"), "-e", id, "--asm", "mul x0, x0, x0"});
  EXPECT_NEAR(chain.json()["results"][0]["events"][0]["value"], 3, 0.05);
}

TEST_F(MapCommand, GivesTheSameFilesAfterBeingCutOff) {
  const CliResult whole = small_map("whole");
  ASSERT_EQ(whole.status, 0) << whole.err;
  EXPECT_EQ(run_cli({"analyze", scratch_.path("whole/recording.jsonl")}).status, 0);
  EXPECT_THAT(whole.out, HasSubstr("contradict 0"));
  const std::string recording = scratch_.read("whole/recording.jsonl");
  const std::size_t among_forms = recording.find('\n', recording.find("abs x0, x1")) + 1;
  for (const std::size_t kept : {recording.size() / 4, among_forms}) {
    scratch_.write("cut/recording.jsonl", recording.substr(0, kept));
    const CliResult again = small_map("cut");
    ASSERT_EQ(again.status, 0) << again.err;
    for (const std::string file : kMapFiles) {
      EXPECT_TRUE(scratch_.read("cut/" + file) == scratch_.read("whole/" + file)) << file << kept;
    }
  }
}

TEST_F(MapCommand, GoesOnAfterAStepFails) {
  const CliResult result = map_into(
      "chip", {"--pairs", scratch_.write("bad.s", "//@ real\nldr x0, [x0]\n//@ fake\nnop\n"),
               "--forms", "mul x0, x1, x2", "--probes", "return-stack"});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.out, testing::ContainsRegex("Failed +bad: error"));
  EXPECT_THAT(result.out, HasSubstr("return stack 50"));
  EXPECT_THAT(scratch_.read("chip/instructions.csv"), HasSubstr("mul x0, x1, x2"));
}

TEST_F(MapCommand, ReplacesNoFileThatItDidNotWrite) {
  scratch_.write("mine/events.tsv", "my own table");
  const CliResult result = small_map("mine");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("--force"));
  EXPECT_EQ(scratch_.read("mine/events.tsv"), "my own table");
}

TEST_F(MapCommand, KeepsEachFileThatItsUserChanged) {
  const auto tiny_map = [&](const std::string& form) {
    return map_into(
        "", {"--pairs", "nop", "--forms", form, "--probes",
             scratch_.write("probe.s", "//@ param N=1 1:2:1\n//@ real\n.rept N\nnop\n.endr\n")});
  };
  ASSERT_EQ(tiny_map("mul x0, x1, x2").status, 0);
  const std::string events = scratch_.read("events.tsv") + "0xfe\tMINE\n";
  scratch_.write("events.tsv", events);
  scratch_.write("events.new.tsv", "mine too");
  scratch_.write("atlas.html", "my page");

  const CliResult again = tiny_map("eor x0, x1, x2");
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_THAT(again.err, HasSubstr("events.tsv was changed after the last map, so it is kept"));
  EXPECT_EQ(scratch_.read("events.tsv"), events);
  EXPECT_EQ(scratch_.read("events.new.tsv"), "mine too");
  EXPECT_THAT(scratch_.read("events.new.new.tsv"), HasSubstr("firestorm"));
  EXPECT_EQ(scratch_.read("atlas.html"), "my page");
  EXPECT_THAT(again.out, HasSubstr("atlas.new.html"));
  EXPECT_THAT(scratch_.read("instructions.csv"), HasSubstr("eor x0, x1, x2"));

  const std::string noted = scratch_.read("recording.jsonl") + "# taken on battery\n";
  scratch_.write("recording.jsonl", noted);
  EXPECT_THAT(tiny_map("eor x0, x1, x2").err, HasSubstr("would be lost"));
  EXPECT_TRUE(scratch_.read("recording.jsonl") == noted);
}

TEST_F(MapCommand, WritesNothingWhileAnotherProcessHasItsFolderOrItsRecording) {
  const Descriptor folder = open_output_folder(scratch_.path("one"));
  const Descriptor recording =
      open_output(scratch_.write("two/recording.jsonl", ""), IfExists::Append);
  for (const auto& [name, files] : {std::pair("one", 0), {"two", 1}}) {
    for (const char* option : {"--quiet", "--force"}) {
      const CliResult second = small_map(name, {option});
      EXPECT_EQ(second.status, 2);
      EXPECT_THAT(second.err, HasSubstr("another process is writing"));
      EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch_.path(name)), {}), files);
    }
  }
}

TEST_F(MapCommand, RefusesToGoOnWithAnotherChipsRecording) {
  ASSERT_EQ(run_cli({"measure", "--backend", "sim", "--asm", "nop", "-o",
                     scratch_.path("recording.jsonl")})
                .status,
            0);
  const CliResult result = small_map("", {"--chip", "m2"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("its chip is 'm1'"));
}

}  // namespace
}  // namespace m1pmu
