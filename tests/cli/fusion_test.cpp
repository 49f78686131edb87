#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "base/text.h"
#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using FusionVerdicts = std::map<std::string, nlohmann::json>;

CliResult run_fusion_on_sim(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"table", "--fusion", "--backend", "sim", "-q"});
  return run_cli(arguments, {.timeout = Seconds(600)});
}

FusionVerdicts fusion_verdicts_in(const nlohmann::json& document) {
  FusionVerdicts verdicts;
  for (const auto& row : document.at("results")) verdicts[row.at("name")] = row.at("fused");
  for (const auto& row : document.at("instructions"))
    verdicts[row.at("name")] = row.at("eliminated");
  return verdicts;
}

// Dougall Johnson's lists for Firestorm.
FusionVerdicts as_published(FusionVerdicts verdicts) {
  for (auto& [name, verdict] : verdicts) verdict = false;
  for (const char* name : {"adds x0, x1, x2; b.eq .+4",
                           "subs x0, x1, x2; b.eq .+4",
                           "subs x0, x0, #1; b.ne .+4",
                           "ands x0, x1, x2; b.eq .+4",
                           "cmp x1, x2; b.eq .+4",
                           "cmp w1, #1; b.eq .+4",
                           "tst x1, x2; b.eq .+4",
                           "add x0, x1, x2; cbz x0, .+4",
                           "sub x0, x1, #1; cbnz x0, .+4",
                           "and x0, x1, x2; cbz x0, .+4",
                           "orr x0, x1, x2; cbz x0, .+4",
                           "eor w0, w1, w2; cbz w0, .+4",
                           "aese v0.16b, v1.16b; aesmc v0.16b, v0.16b",
                           "aesd v0.16b, v1.16b; aesimc v0.16b, v0.16b",
                           "aese v0.16b, v1.16b; eor v0.16b, v0.16b, v2.16b",
                           "aesd v0.16b, v1.16b; eor v0.16b, v0.16b, v2.16b",
                           "pmull v0.1q, v1.1d, v2.1d; eor v0.16b, v0.16b, v3.16b",
                           "nop",
                           "b .+4",
                           "mov x0, x1",
                           "mov x0, #0",
                           "mov x0, #1",
                           "mov v0.16b, v1.16b",
                           "movi v0.16b, #0"}) {
    verdicts[name] = true;
  }
  for (const char* name :
       {"adrp x0, .; add x0, x0, #8", "mov x0, #1; movk x0, #2, lsl #16",
        "mul x0, x1, x2; umulh x3, x1, x2", "udiv x0, x1, x2; msub x3, x0, x2, x1",
        "cmp x1, x2, lsl #1; b.eq .+4", "adcs x0, x1, x2; b.eq .+4", "add x0, x1, x2; cbz x3, .+4",
        "aese v0.16b, v1.16b; aesmc v2.16b, v0.16b", "mov w0, w1"}) {
    verdicts[name] = false;
  }
  return verdicts;
}

TEST(FusionCommand, GivesFirestormsPublishedListWithAndWithoutNames) {
  const nlohmann::json named = run_fusion_on_sim({"--json"}).json();
  const FusionVerdicts verdicts = fusion_verdicts_in(named);
  EXPECT_EQ(verdicts, as_published(verdicts));
  EXPECT_THAT(keys_of(named),
              testing::ElementsAre("instructions", "issue_event", "results", "source"));
  EXPECT_THAT(keys_of(named["results"][0]),
              testing::ElementsAre("by", "fused", "known", "name", "readings", "reason", "saved",
                                   "status", "uops"));
  EXPECT_EQ(named["results"][0]["by"], "event");
  const nlohmann::json literal =
      find_by(named["results"], "name", "mov x0, #1; movk x0, #2, lsl #16");
  EXPECT_EQ(literal["uops"], 1);
  EXPECT_EQ(literal["reason"], "one of them does not issue, even apart");

  const nlohmann::json blind = run_fusion_on_sim({"--json", "--scramble", "5"}).json();
  EXPECT_EQ(fusion_verdicts_in(blind), verdicts);
  EXPECT_EQ(blind["results"][0]["by"], "timing");
}

TEST(FusionCommand, IsNeverWrongOnAnyNoisyCore) {
  if (std::getenv("M1PMU_EVERY_FUSION") == nullptr) GTEST_SKIP() << "M1PMU_EVERY_FUSION is not set";
  for (const std::string chip : {"m1", "m2", "m3", "m4"}) {
    for (const std::string core : {"p", "e"}) {
      const CliResult run = run_fusion_on_sim(
          {"--json", "--chip", chip, "--core", core, "--scramble", "3", "--noise", "1"});
      const FusionVerdicts verdicts = fusion_verdicts_in(run.json());
      FusionVerdicts wanted = as_published(verdicts);
      wanted["adrp x0, ."] = core == "e";
      int undecided = 0;
      for (const auto& [name, verdict] : verdicts) {
        undecided += verdict.is_null() ? 1 : 0;
        EXPECT_TRUE(verdict.is_null() || verdict == wanted[name]) << chip << core << ' ' << name;
      }
      fmt::print("{} {}: {} of {} undecided\n", chip, core, undecided, verdicts.size());
      EXPECT_LE(undecided, 2);
    }
  }
}

TEST(FusionCommand, FollowsTheModelAndFindsItAgain) {
  const Scratch scratch;
  const std::string model = scratch.write("odd.model",
                                          "core name=odd base=firestorm\n"
                                          "add fuses=load\n"
                                          "add:flags fuses=select\n"
                                          "aes:encrypt fuses=none\n"
                                          "multiply fuses=multiply/any\n"
                                          "move_immediate fuses=move_keep\n"
                                          "divide fuses=multiply_add/reads\n");
  const FusionVerdicts wanted = {{"add x0, x1, #8; ldr x0, [x0]", true},
                                 {"add x0, x1, x2; cbz x0", false},
                                 {"cmp x1, x2; csel x0, x3, x4, eq", true},
                                 {"cmp x1, x2; b.eq", false},
                                 {"aese v0.16b, v1.16b; aesmc v0.16b, v0.16b", false},
                                 {"aese v0.16b, v1.16b; eor v0.16b, v0.16b, v2.16b", false},
                                 {"mul x0, x1, x2; umulh x3, x1, x2", true},
                                 {"mov x0, #1; movk x0, #2, lsl #16", true},
                                 {"udiv x0, x1, x2; msub x3, x0, x2, x1", true},
                                 {"udiv x0, x1, x2; msub x3, x4, x2, x1", false}};
  const std::string recording = scratch.path("odd.jsonl");
  std::vector<std::string> arguments = {"--json", "--model", model, "--force", "-o", recording};
  for (const auto& [name, verdict] : wanted) arguments.push_back(name);
  EXPECT_EQ(fusion_verdicts_in(run_fusion_on_sim(arguments).json()), wanted);
  arguments.insert(arguments.end(), {"--scramble", "9"});
  const CliResult timed = run_fusion_on_sim(arguments);
  EXPECT_EQ(fusion_verdicts_in(timed.json()), wanted);
  EXPECT_EQ(run_cli({"analyze", recording, "--json"}).out, timed.out);

  const std::string fitted =
      run_cli({"export", recording, "--format", "model", "--base", "firestorm"}).out;
  const std::string path = scratch.write("fitted.model", fitted);
  EXPECT_THAT(run_cli({"diff", model, path, "--json"}).json()["differences"], testing::IsEmpty());
  const nlohmann::json changes = run_cli({"diff", "firestorm", path, "--json"}).json();
  EXPECT_EQ(find_by(changes["differences"], "figure", "multiply.fuses")["b"], "multiply/any");
  EXPECT_THAT(fitted, ContainsRegex("\\[simulated: m1pmu on [^[]*fuses=multiply/any"));

  const nlohmann::json annotated =
      run_cli({"measure", "--model", path, "--annotate", "--json", "--asm",
               "add x0, x28, #8; ldr x0, [x0]; mov x1, #1; movk x1, #2, lsl #16"})
          .json();
  for (const int second : {1, 3}) {
    EXPECT_EQ(annotated["results"][0]["annotation"]["instructions"][second]["pipes"], "fused");
  }

  const std::string llvm = run_cli({"export", "--format", "llvm", path}).out;
  for (const char* feature : {"FuseCCSelect", "FuseLiterals", "FuseCryptoEOR"}) {
    EXPECT_THAT(llvm, HasSubstr(feature));
  }
  for (const char* feature : {"FuseAES", "BccFusion", "CbzFusion", "FuseAdrpAdd"}) {
    EXPECT_THAT(llvm, Not(HasSubstr(feature)));
  }
}

TEST(FusionCommand, LeavesUndecidedWhatTimingCannotSee) {
  const Scratch scratch;
  for (const auto& [figures, reason] :
       {std::pair{"mapper width=4\nmultiply fuses=multiply/any", "are not what limits"},
        {"pipes multiply=i7-8\nmultiply fuses=multiply/any", "fillers do not use"}}) {
    const std::string model =
        scratch.write("core.model", fmt::format("core name=odd base=firestorm\n{}\n", figures));
    const nlohmann::json row = run_fusion_on_sim({"--json", "--scramble", "2", "--model", model,
                                                  "mul x0, x1, x2; umulh x3, x1, x2"})
                                   .json()["results"][0];
    EXPECT_TRUE(row["fused"].is_null()) << figures;
    EXPECT_THAT(row["reason"], HasSubstr(reason));
  }
}

TEST(FusionCommand, TakesPairsAsPeopleTypeThem) {
  const FusionVerdicts wanted = {{"CMP X28, X27; B.NE", true},
                                 {"subs w26, w26, #1; bne loop", true},
                                 {"tst x29, #1; b.ne 1f", true},
                                 {"sub x30, x30, #1; cbnz lr, .L3", true},
                                 {"add x27, x1, x2; cbz x26", false},
                                 {"ldr x0, [x0, #8]; ldr x0, [x0]", false},
                                 {"sub sp, sp, #16; str x0, [sp]", false},
                                 {"adrp x0, table; add x0, x0, :lo12:table", false}};
  std::vector<std::string> arguments = {"--json"};
  for (const auto& [name, verdict] : wanted) arguments.push_back(name + "; 1: ;");
  EXPECT_EQ(fusion_verdicts_in(run_fusion_on_sim(arguments).json()), wanted);

  for (const char* what : {"cmp x0, x1", "nop; nop; nop", ";", "absent.txt"}) {
    const CliResult refused = run_fusion_on_sim({what});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("join two instructions with ';'"));
  }
  const CliResult some = run_fusion_on_sim(
      {"--csv", "cmp x0; b.ne", "mov x0, #0; ret", "nop; svc #0", "cmp x0, x1; b.ne"});
  EXPECT_EQ(some.status, 1);
  for (const char* text : {"\"cmp x0; b.ne\",error,,,", "an indirect branch", "system calls",
                           "\"cmp x0, x1; b.ne\",ok,true,,event,2,1,"}) {
    EXPECT_THAT(some.out, HasSubstr(text));
  }
}

TEST(FusionCommand, IsRunForTwoInstructionsThatATableWasGivenAsOne) {
  const CliResult result =
      run_cli({"table", "--backend", "sim", "--no-pipes", "--json", "cmp x0, x1; b.ne 1f"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("is timed by itself"));
  EXPECT_EQ(result.json()["results"].size(), 2U);
  EXPECT_EQ(result.json()["fusion"][0]["fused"], true);
}

}  // namespace
}  // namespace m1pmu
