// `//@ on-fault`, `//@ keep` and `//@ enter-kernel` on the simulator. The guest's faults.sh has
// their tests on hardware's backends.
#include "code_on_simulator.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class OnFault : public CodeOnSimulator {
 protected:
  // The text starts on line 4.
  CliResult with_label(const std::string& text, const std::string& label = "next",
                       std::vector<std::string> options = {}) const {
    options.push_back(
        file("a.s", "//@ unroll 10\n//@ iterations 4\n//@ on-fault " + label + "\n" + text));
    return measure(options, "instructions,mmu_virtual_memory_fault_nonspec");
  }
};

TEST_F(OnFault, EachCopyGoesOnAtItsOwnLabelAndTheAccessNeverRetires) {
  for (const char* access : {"ldr x0, [x1]", "stp q0, q1, [x1], #32", "ldadd x0, x0, [x1]",
                             "ld4 {v0.4s-v3.4s}, [x1]", "dc zva, x1"}) {
    EXPECT_THAT(counts(with_label(std::string("nop\n") + access + "\nudf #0\nnext: cbnz x1, .\n")),
                ElementsAre(2, 1))
        << access;
  }
  EXPECT_THAT(counts(with_label("eor x1, x1, x28\nldr x0, [x1]\nnop\nnext:\n")),
              ElementsAre(2, 0.5));
}

TEST_F(OnFault, KernelAddressesCodeAndTheEndOfTheMemoryAreBadToo) {
  for (const char* text :
       {"mov x1, #-16\nldr x0, [x1]\nnext:\n", "adr x1, .\nstr x0, [x1]\nnext:\n",
        "add x1, x28, #0x10000\nldur x0, [x1, #-4]\nnext:\n"}) {
    EXPECT_THAT(counts(with_label(text)), ElementsAre(1, 1)) << text;
  }
}

TEST_F(OnFault, AnyLabelOfTheBodyOrTheSupportCodeServes) {
  EXPECT_THAT(counts(with_label("ldr x0, [x1]\nnop\n.Lgo: nop\n", ".Lgo")), ElementsAre(1, 1));
  EXPECT_THAT(counts(with_label("ldr x0, [x1]\nnop\n1: nop\n", "1f")), ElementsAre(1, 1));
  EXPECT_THAT(
      counts(with_label("//@ real\nadr x30, 1f\nldr x0, [x1]\n1:\n//@ support\nnext: ret\n")),
      ElementsAre(2, 1));
}

TEST_F(OnFault, ALoopThatFaultsIsNotTakenForAPaste) {
  EXPECT_THAT(
      counts(with_label("mov x2, #3\n1: ldr x0, [x1]\nnext: sub x2, x2, #1\ncbnz x2, 1b\n")),
      ElementsAre(7, 3));
}

TEST_F(OnFault, ASideWithoutTheLabelExpectsNoFault) {
  const std::string real = "//@ real\nldr x0, [x1]\nnext: nop\n//@ fake\n";
  EXPECT_THAT(counts(with_label(real + "ldr x0, [x28]\n", "next", {"--side", "fake"})),
              ElementsAre(1, 0));
  EXPECT_THAT(failure(with_label(real + "ldr x0, [x1]\n", "next", {"--side", "fake"})),
              StartsWith("a.s:8 fault"));
}

TEST_F(OnFault, WhatNeedsTheFaultingLoadsResultNeverIssues) {
  const auto issued = [&](const std::string& index) {
    const std::string text = "//@ on-fault next\n//@ iterations 1\nldr x0, [x1]\nldr x2, [x28, " +
                             index + "]\nisb\nnext:\n";
    return counts(measure({file("a.s", text)}, "ld_unit_uop")).at(0);
  };
  EXPECT_EQ(issued("x3"), 2);
  EXPECT_EQ(issued("x0"), 1);
}

TEST_F(OnFault, AnyOtherFaultIsStillAnError) {
  EXPECT_THAT(failure(with_label("//@ setup\nldr x0, [x1]\n//@ real\nnext: nop\n")),
              StartsWith("a.s:5 fault"));
  EXPECT_THAT(failure(with_label("add x1, x28, #1\nldaxr x0, [x1]\nnext:\n")),
              StartsWith("a.s:5 fault"));
  EXPECT_THAT(failure(with_label("br x1\nnext:\n")), HasSubstr("jumped out of its code"));
  EXPECT_THAT(failure(with_label("//@ real\nbl f\nnext:\n//@ support\nf: ldr x0, [x1]\n")),
              StartsWith("a.s:8 fault"));
}

TEST_F(OnFault, ABodyThatFaultsForEverEndsAtTheTimeLimit) {
  EXPECT_THAT(failure(with_label("next: ldr x0, [x1]\n", "next", {"--timeout", "0.2"})),
              HasSubstr(" timeout: "));
}

TEST_F(OnFault, ABadLabelIsAnErrorAtItsDirective) {
  for (const char* label : {"nxet", "x0", "PAGE", "2f", "next+4", "next now", "early"}) {
    EXPECT_THAT(failure(with_label("//@ setup\nearly: nop\n//@ real\nnext: nop\n", label)),
                StartsWith("a.s:3 "))
        << label;
  }
  EXPECT_THAT(failure(measure({file("f.c", "\n//@ on-fault next\nvoid f(void) {}\n")})),
              StartsWith("f.c:2 syntax"));
}

using Keep = CodeOnSimulator;

TEST_F(Keep, ARegisterHasWhatTheLastRunLeft) {
  const std::string text =
      "//@ iterations 1\n//@ setup\nfmov x1, d3\nmovi v3.8b, #1\n//@ real\ncbz x1, 1f\nnop\n1:\n";
  EXPECT_THAT(counts(measure({file("a.s", text)})), ElementsAre(1));
  EXPECT_THAT(counts(measure({file("a.s", "//@ KEEP W5,q3\n" + text)})), ElementsAre(2));
}

TEST_F(Keep, ABadRegisterIsAnErrorAtItsLine) {
  for (const std::string list : {"x31", "v32", "sp", "xzr", "x5, y3", "x5-x7", "x28", ",", ""}) {
    EXPECT_THAT(failure(measure({file("a.s", "nop\n//@ keep " + list + "\n")})),
                StartsWith("a.s:2 syntax"))
        << list;
  }
  EXPECT_THAT(failure(measure({file("a.s", "//@ enter-kernel\nsvc #0\n")})),
              StartsWith("a.s:2 refused"));
}

TEST_F(Keep, CommentsThatResembleTheDirectivesStayComments) {
  EXPECT_THAT(counts(measure({file("a.s", "// @see x\n// @kernel\n// @fault\nnop\n")})),
              ElementsAre(1));
}

TEST_F(Keep, TheSimulatorSaysThatItDoesNotModelHandleysEffect) {
  const CliResult run = measure({"registers"}, "instructions");
  EXPECT_THAT(counts(run), ElementsAre(1, 1, 1, 1));
  const nlohmann::json results = run.json().at("results");
  for (const auto& one : results) {
    EXPECT_THAT(one.at("assumptions").dump(), HasSubstr("does not model unclaimed registers"));
  }
}

}  // namespace
}  // namespace m1pmu
