#include <gmock/gmock.h>

#include "snippet/generate/catalogue.h"
#include "snippet/generate/selection.h"
#include "snippet/generate/tests.h"
#include "support/files.h"
#include "support/workloads.h"

namespace m1pmu {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<InstructionTest> generated_tests(const std::string& instruction) {
  WordCache words;
  return tests_of(read_form(instruction, words));
}

std::vector<std::string> latency_titles(const std::string& instruction) {
  std::vector<std::string> titles;
  for (const InstructionTest& test : generated_tests(instruction)) {
    if (test.purpose.role == TestRole::Latency) titles.push_back(test.title());
  }
  return titles;
}

InstructionTest generated_test(const std::string& instruction, const std::string& title) {
  for (const InstructionTest& test : generated_tests(instruction)) {
    if (test.title().starts_with(title)) return test;
  }
  ADD_FAILURE() << instruction << " has no test " << title;
  return {};
}

std::string refusal_of_form(const std::string& instruction) {
  try {
    generated_tests(instruction);
  } catch (const Error& error) {
    return error.failure().message;
  }
  return "accepted";
}

TEST(GeneratedTests, ChainEachResultToEachInput) {
  EXPECT_THAT(latency_titles("adcs x0, x0, x1"),
              ElementsAre("Latency 1->2: x0 to x0", "Latency 1->3: x1 to x0",
                          "Latency 1->4: flags to x0", "Latency 4->2: x0 to flags",
                          "Latency 4->3: x1 to flags", "Latency 4->4: flags to flags"));
  EXPECT_THAT(
      latency_titles("ld1 {v3.16b}, [sp], x9"),
      ElementsAre("Latency 1->2: sp to v3", "Latency 2->2: sp to sp", "Latency 2->3: x9 to sp"));
  EXPECT_THAT(latency_titles("str x0, [x1, #8]!"), ElementsAre("Latency 2->2: x1 to x1"));
  EXPECT_THAT(latency_titles("paciaz"), ElementsAre("Latency 1->1: x30 to x30"));
  EXPECT_THAT(latency_titles("blr x3"), ElementsAre());
}

TEST(GeneratedTests, ChasePointersOnlyWithAWholePointer) {
  EXPECT_THAT(latency_titles("ldr x0, [x1, #8]"),
              ElementsAre("Latency 1->2: x1 to x0", "Latency 1->2 (pointer chase): x1 to x0"));
  EXPECT_THAT(generated_test("ldp x0, x1, [x2]", "Latency 2->3 (pointer chase)").body,
              ElementsAre("ldp x0, x5, [x2]", "ldp x3, x2, [x5]"));
  for (const char* text : {"ldr w0, [x1]", "ldr d0, [x1]", "ldraa x0, [x1]", "swp x0, x1, [x2]"}) {
    EXPECT_EQ(latency_titles(text).size(), 1U) << text;
  }
}

TEST(GeneratedTests, KeepSourcesThatShareARegisterTogether) {
  EXPECT_THAT(generated_test("extr x5, x7, x7, #3", "uops").body,
              ElementsAre("extr x0, x1, x1, #3"));
  EXPECT_THAT(generated_test("add x5, x5, x7", "uops").body, ElementsAre("add x0, x1, x2"));
}

TEST(GeneratedTests, TakeAnInstructionAsPeopleWriteIt) {
  const auto body_of = [](const char* text) { return generated_test(text, "uops").body; };
  EXPECT_THAT(body_of("LD3 {V30.4S-V0.4S}, [FP]"), ElementsAre("ld3 {v0.4s, v1.4s, v2.4s}, [x0]"));
  EXPECT_THAT(body_of("cbnz w9, 1b"), ElementsAre("cbnz w0, .+4"));
  EXPECT_THAT(body_of("bne .L3"), ElementsAre("bne .+4"));
  EXPECT_THAT(body_of("ldr x4, =0x123456789"), ElementsAre("ldr x0, .+4"));
  EXPECT_THAT(body_of("sxtw x3, x3"), ElementsAre("sxtw x0, w1"));
}

TEST(GeneratedTests, TimeOnlyOnePathOfAnAccumulation) {
  const InstructionTest test = generated_test("bfi x0, x1, #3, #7", "Latency 1->2");
  EXPECT_EQ(test.copies, 2U);
  EXPECT_THAT(test.body,
              ElementsAre("mov x3, #0", "bfi x3, x1, #3, #7", "mov x1, #0", "bfi x1, x3, #3, #7"));
}

TEST(GeneratedTests, SignWhatIsAuthenticated) {
  const InstructionTest test = generated_test("autdb x0, x1", "throughput");
  EXPECT_THAT(test.setup, Contains(StartsWith("pacdb")));
  EXPECT_EQ(test.body.size(), 2 * test.copies);
  EXPECT_THAT(generated_test("ldrab x0, [x1]", "uops").setup, Contains("pacdzb x1"));
}

TEST(GeneratedTests, SayWhatTheyAssumeOfAnUnknownInstruction) {
  EXPECT_THAT(latency_titles("gmi x0, x1, x2"),
              ElementsAre("Latency 1->2 (operands assumed): x1 to x0",
                          "Latency 1->3 (operands assumed): x2 to x0"));
  // Its encoding names the destination twice.
  EXPECT_THAT(generated_test("add z4.s, p0/m, z4.s, z9.s", "uops").body,
              ElementsAre("add z0.s, p0/m, z0.s, z1.s"));
}

TEST(GeneratedTests, RefuseWhatIsNotOneInstruction) {
  EXPECT_THAT(refusal_of_form("add x0, x1"), HasSubstr("operand 3"));
  EXPECT_THAT(refusal_of_form("ld2 {v0.4s, v5.4s}, [x0]"), HasSubstr("operand 1"));
  for (const char* text : {".rept 1000000", "nop /* x", "nop; nop", "", "x = 1", ".word 1, 2"}) {
    EXPECT_THAT(refusal_of_form(text), HasSubstr("one instruction")) << text;
  }
}

TEST(GeneratedTests, AssembleForTheCatalogue) {
  constexpr std::size_t kStep = 5;
  std::vector<std::string> forms;
  for (std::size_t i = 0; i < catalogue_forms().size(); i += kStep) {
    forms.push_back(catalogue_forms()[i]);
  }
  WordCache words;
  assemble_tests_of(forms, words);
  for (const std::string& text : forms) {
    for (const InstructionTest& test : tests_of(read_form(text, words))) {
      EXPECT_NO_THROW(words.words_of(test.setup)) << text;
      EXPECT_NO_THROW(words.words_of(test.body)) << text;
    }
  }
}

TEST(GeneratedTests, AreTheSameCodeWhenPrintedAsASnippet) {
  const Target target{.window = [](int) { return WindowCode{}; }};
  WordCache words;
  for (const char* text : {"ldp q0, q1, [x6, #-64]!", "ret", "b.ne .+4"}) {
    for (const InstructionTest& test : generated_tests(text)) {
      if (test.gap) continue;
      const Snippet printed =
          parse_plain_snippet({"test", "test.s", snippet_text(test, kHardwareTestLength, text)});
      const Program ours =
          build_test(test, kHardwareTestLength, words, target).program(Variant::Real);
      const Workload theirs = build_workload(printed, {}, target);
      EXPECT_EQ(theirs.program(Variant::Real).body, ours.body) << text << ": " << test.title();
      EXPECT_EQ(theirs.memory.bytes,
                build_test(test, kHardwareTestLength, words, target).memory.bytes);
    }
  }
}

TEST(InstructionSelection, TakesMnemonicsPatternsAndInstructions) {
  EXPECT_THAT(select_instructions({"MADD", "madd x0, x1, x2, x3", "smul[h]", "wfe"}),
              ElementsAre("madd w0, w1, w2, w3", "madd x0, x1, x2, x3", "smulh x0, x1, x2", "wfe"));
  EXPECT_THAT(select_instructions({"ldr q0, [x6, #*]!"}),
              ElementsAre(StartsWith("ldr q0, [x6, #")));
  EXPECT_THAT(select_instructions({"add x0, x1, #2*3"}), ElementsAre("add x0, x1, #2*3"));
  EXPECT_EQ(select_instructions({}), catalogue_forms());
  for (const char* slip : {"maddd", "zz*", "missing.txt", ""}) {
    EXPECT_THROW(select_instructions({slip}), Error) << slip;
  }
}

TEST(InstructionSelection, ReadsAFileAsEditorsAndCompilersWriteIt) {
  const Scratch scratch;
  const std::string file = scratch.write(
      "f.s",
      "\xef\xbb\xbf# mine\r\n\t.text\r\nf:\r\n1:\tmul\tx0,  x1, x2 // slow\r\nsmulh; oops\r\n");
  EXPECT_THAT(select_instructions({file}),
              ElementsAre("mul x0, x1, x2", "smulh x0, x1, x2", "oops"));
  EXPECT_THROW(select_instructions({scratch.write("empty.s", "// nothing\n")}), Error);
}

}  // namespace
}  // namespace m1pmu
