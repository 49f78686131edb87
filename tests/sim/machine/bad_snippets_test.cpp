
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>

#include "loaded_snippet.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

Failure failure_on_sim(const std::string& text, const BackendOptions& options = {}) {
  return failure_of([&] { LoadedSnippet(text, options).run({}, Seconds{0.2}); });
}

void expect_fault_on_line_two(const std::string& first, const std::string& second) {
  const Failure failure = failure_on_sim(first + "\n" + second + "\nnop");
  EXPECT_EQ(failure.kind, ErrorKind::Fault) << second << ": " << failure.message;
  EXPECT_EQ(failure.file, "test.s") << second;
  EXPECT_EQ(failure.line, 2) << second;
}

TEST(SimBadSnippet, RunningOffItsMemoryIsAFaultWithItsLine) {
  expect_fault_on_line_two("mov x1, #0", "ldr x0, [x1]");
  expect_fault_on_line_two("nop", "ldur x0, [x28, #-8]");
  expect_fault_on_line_two("add x28, x28, #4096", "str x0, [x28]");
  expect_fault_on_line_two("sub sp, sp, #4096", "str x0, [sp]");
  expect_fault_on_line_two("adr x1, .", "str x0, [x1]");
  expect_fault_on_line_two("mov x1, #0", "dc zva, x1");
  expect_fault_on_line_two("mov x1, #0", "cas x0, x2, [x1]");
}

TEST(SimBadSnippet, BranchingOutOfTheHarnessIsAFaultAtTheBranch) {
  expect_fault_on_line_two("mov x1, #0", "br x1");
  expect_fault_on_line_two("nop", "blr x28");
  expect_fault_on_line_two("adr x1, . + 2", "br x1");
  expect_fault_on_line_two("mov x30, #64", "ret");
}

TEST(SimBadSnippet, MisalignedStacksAndAtomicsFaultAsOnHardware) {
  expect_fault_on_line_two("sub sp, sp, #8", "str x0, [sp]");
  expect_fault_on_line_two("add x1, x28, #12", "ldadd x0, x2, [x1]");
  expect_fault_on_line_two("add x1, x28, #12", "ldar x0, [x1]");
}

TEST(SimBadSnippet, TrapsAndPrivilegedInstructionsAreFaultsWithTheirLine) {
  for (const char* code : {"brk #0", "udf #0", "eret", "mrs x0, sctlr_el1", "msr daifset, #2",
                           "tlbi vmalle1", "mrs x0, S3_4_C15_C0_0"}) {
    expect_fault_on_line_two("nop", code);
  }
}

TEST(SimBadSnippet, SystemCallsAndWritesToThePmuAreErrorsWithTheirLine) {
  for (const char* code : {"svc #0", "msr S3_1_C15_C0_0, xzr", "msr S3_2_C15_C1_0, xzr"}) {
    const Failure failure = failure_on_sim(std::string("nop\n") + code);
    EXPECT_THAT(failure.kind, testing::AnyOf(ErrorKind::Fault, ErrorKind::Refused)) << code;
    EXPECT_EQ(failure.line, 2) << code;
  }
}

TEST(SimBadSnippet, AnInstructionThatTheChipLacksIsAFaultEvenIfUnicornHasIt) {
  expect_fault_on_line_two("nop", ".inst 0xcec08400");  // sm4e
  expect_fault_on_line_two("nop", ".inst 0xd53b2400");  // mrs x0, rndr
  expect_fault_on_line_two("nop", ".inst 0x04200000");  // an SVE add
  expect_fault_on_line_two("nop", ".inst 0x4e80a400");  // smmla
}

TEST(SimBadSnippet, AnAddressFarBeyondAllMemoryIsBadAndNotMisaligned) {
  for (const char* access : {"ldr x0, [x1]", "str x0, [x1]", "dc zva, x1"}) {
    EXPECT_THAT(failure_on_sim(std::string("mov x1, #1 << 52; ") + access).message,
                testing::HasSubstr("a bad address, 0x10000000000000"))
        << access;
  }
}

TEST(SimBadSnippet, WhatOnlyUnicornLacksIsNotBlamedOnTheSnippet) {
  for (const char* code : {".inst 0x4e80a400", "orr x1, x28, #1 << 60; ldr x0, [x1]"}) {
    const Failure failure = failure_on_sim(code, {.chip = "m2"});
    EXPECT_EQ(failure.kind, ErrorKind::Refused) << code;
    EXPECT_THAT(failure.message, testing::HasSubstr("the simulator cannot"));
  }
}

TEST(SimBadSnippet, AnExtensionThatIsNotSimulatedIsNamed) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"m1", "0x00201220", "AMX"},               // set
      {"m4", "0x00201003", "AMX"},               // ldx
      {"m4", "0xd503477f", "SME"},               // smstart
      {"m4", "0x80800000", "SME"},               // fmopa
      {"m4", "0x04bf5820", "SME"},               // rdsvl
      {"m4", "0xd53b4240", "SME"},               // mrs x0, svcr
      {"m1", "0xd5031000", "wfet"},              // wfet x0
      {"m4", "0xd5031023", "wfet"},              // wfit x3
      {"m4", "0xdac01c00", "this instruction"},  // cnt x0, x0
  };
  for (const auto& [chip, word, name] : cases) {
    const Failure failure = failure_on_sim("nop\n.inst " + word, {.chip = chip});
    EXPECT_EQ(failure.kind, ErrorKind::Refused) << word;
    EXPECT_THAT(failure.message, testing::HasSubstr("the simulator cannot run " + name));
    EXPECT_EQ(failure.line, 2) << word;
  }
  EXPECT_EQ(failure_on_sim(".inst 0xd503477f", {.chip = "m3"}).kind, ErrorKind::Fault);
}

TEST(SimBadSnippet, AWordThatWouldAbortUnicornIsAFaultAsCodeAndIntactAsData) {
  expect_fault_on_line_two("nop", ".inst 0x0e402c00");
  LoadedSnippet data(R"(
//@ support
word: .word 0x0e402c00
//@ real
    ldr  w0, word
    tbnz w0, #27, 1f
    brk  #0
1:
)");
  EXPECT_EQ(data.rate("inst_all"), 2);
}

TEST(SimBadSnippet, AnEndlessLoopTimesOutWithItsLine) {
  for (const char* code : {"1: b 1b", "1: wfi; b 1b", "1: mrs x0, cntvct_el0; b 1b"}) {
    const Failure failure = failure_on_sim(std::string("nop\n") + code);
    EXPECT_EQ(failure.kind, ErrorKind::Timeout) << code;
    EXPECT_EQ(failure.line, 2) << code;
  }
}

TEST(SimBadSnippet, OverwritingAnyRegisterOrTheFlagsLeavesTheCountsRight) {
  for (int number = 0; number <= 30; ++number) {
    const std::string code = fmt::format("subs x{}, xzr, xzr", number);
    EXPECT_EQ(LoadedSnippet(code).rate("inst_all"), 1) << code;
  }
  EXPECT_EQ(LoadedSnippet("mov sp, x0").rate("inst_all"), 1);
}

}  // namespace
}  // namespace m1pmu
