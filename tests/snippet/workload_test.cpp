#include "snippet/harness/workload.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "isa/emitter.h"
#include "snippet/image/assembler.h"
#include "support/errors.h"
#include "support/workloads.h"

namespace m1pmu {
namespace {

Workload workload_of(std::string text, int* scratch = nullptr) {
  const Target target{[=](int chosen) {
    if (scratch != nullptr) *scratch = chosen;
    return WindowCode{};
  }};
  return build_workload(parse_plain_snippet({"s", "s.s", std::move(text)}), {}, target);
}

TEST(Emitter, AgreesWithTheAssembler) {
  Words code;
  Emitter emit(code);
  emit.move(3, 0x300000012);
  emit.move(4, 0);
  emit.move_to_sp(5);
  emit.move_from_sp(6);
  emit.clear_vector(7);
  emit.decrement(8);
  emit.load(1, 2, 24);
  emit.store_double(9, 16, 8);
  emit.msr({3, 1, 15, 0, 0}, 2);
  emit.mrs(2, {3, 3, 4, 4, 0});
  emit.isb();
  emit.dsb_ish();
  emit.cbnz(9, 0);
  emit.cbz(9, emit.offset() + 8);
  emit.branch(0);
  emit.bti_c();
  emit.ret();
  EXPECT_EQ(code, assemble_each({"1: movz x3, 0x12; movk x3, 3, lsl 32; movz x4, 0; mov sp, x5\n"
                                 "mov x6, sp; movi v7.2d, 0; sub x8, x8, 1; ldr x1, [x2, 24]\n"
                                 "str d9, [x16, 8]; msr S3_1_C15_C0_0, x2; mrs x2, fpcr; isb\n"
                                 "dsb ish; cbnz x9, 1b; cbz x9, .+8; b 1b; bti c; ret"})[0]);
}

TEST(Assembler, ATextThatFailsCostsNoOtherItsCode) {
  const auto results = assemble_each({"nop", "frob x0", "nop\nnop", "", ".rept 2"});
  EXPECT_EQ(results[0], Words{0xd503201f});
  EXPECT_EQ(results[1], std::nullopt);
  EXPECT_EQ(results[2].value().size(), 2U);
  EXPECT_EQ(results[3], Words{});
  EXPECT_EQ(results[4], std::nullopt);
}

TEST(Workload, RunsAHundredThousandRepetitionsByDefault) {
  EXPECT_GE(workload_of("//@ unroll 7\nnop").repetitions(), 100'000U);
  EXPECT_EQ(workload_of("//@ unroll 7\n//@ iterations 3\nnop").repetitions(), 21U);
}

TEST(Workload, LiteralsAreNoPartOfTheBody) {
  EXPECT_EQ(workload_of("ldr x0, =0x123456789abc").program(Variant::Real).body.size(), 1U);
}

TEST(Workload, TheHarnessTakesTheOneRegisterLeft) {
  for (const int spare : {0, 8, 16, 28, 30}) {
    std::string code;
    for (int n = 0; n <= 30; ++n) code += n == spare ? "" : fmt::format("mov x{}, 1\n", n);
    int chosen = -1;
    workload_of(code, &chosen);
    EXPECT_EQ(chosen, spare);
    EXPECT_EQ(failure_of([&] { workload_of(code + fmt::format("mov w{}, 1", spare)); }).kind,
              ErrorKind::Refused);
  }
}

TEST(Workload, TheHarnessWritesEveryRegisterButThoseThatAreKept) {
  for (const std::string list : {"x5, v3", "x0 x1 x16 x17 x25 x29 x30 v0 v8 v31"}) {
    const std::string text = "//@ keep " + list + "\nnop\n";
    const RegisterSet kept = parse_plain_snippet({"s", "s.s", text}).kept;
    const Workload workload = workload_of(text);
    const Program& program = workload.program(Variant::Real);
    RegisterSet written;
    for (Address pc = program.entry; pc < program.first_copy; pc += kWordBytes) {
      for (const Register each : decode(program.code[(pc - program.base) / kWordBytes]).writes) {
        written.set(each.id);
      }
    }
    EXPECT_EQ(written, ~kept) << list;
  }
}

TEST(Workload, BadCodeIsNamedWithItsLine) {
  struct Case {
    std::string second_line_on;
    ErrorKind kind;
    int line;
    std::string says;
  };
  const std::vector<Case> cases = {
      {"frob x0", ErrorKind::Assembly, 2, "unknown mnemonic"},
      {".rept 3\nnop\nfrob\n.endr", ErrorKind::Assembly, 4, "unknown mnemonic"},
      {"nop\nb typo", ErrorKind::Assembly, 3, "'typo' is not defined"},
      {"nop\n.end\nnop", ErrorKind::Assembly, 2, "never saw the end"},
      {"nop /*\nnop", ErrorKind::Syntax, 2, "never closed"},
      {".if 0\n//@ expect 2\n.endif\nnop", ErrorKind::Syntax, 3, "inside '.if'"},
      {"#if 0\nnop\n#endif", ErrorKind::Syntax, 2, "preprocessor"},
      {"nop\n//@ memory 4GiB+1", ErrorKind::Limit, 3,
       "4 GiB and 1 byte is past the limit of 4 GiB"},
      {"nop\n//@ unroll (16<<20)+1", ErrorKind::Limit, 3, "which holds 16777216"},
      {".data\n.quad 1", ErrorKind::Assembly, 3, "not loaded"},
      {"nop\n.byte 1", ErrorKind::Assembly, 3, "not whole instructions"},
      {"nop\nmsr S3_1_C15_C0_0, x0", ErrorKind::Refused, 3, "hang the core"},
      {".word 0xd519f000", ErrorKind::Refused, 2, "hang the core"},
      {"nop\n//@ support\n.rept 2\nnop\nmsr S3_2_C15_C1_0, x0\n.endr", ErrorKind::Refused, 6,
       "hang"},
      {"svc 0", ErrorKind::Refused, 2, "system call"},
      {"b .+8", ErrorKind::Refused, 2, "out of its section"},
      {"b .-4", ErrorKind::Refused, 2, "out of its section"},
      {"adr x0, far\n//@ support\n.space 0x200000\nfar: nop", ErrorKind::Assembly, 2, "reach"},
      {"nop\n//@ unroll 1<<40", ErrorKind::Limit, 3, "unroll less"},
      {"nop\n//@ iterations 0", ErrorKind::Syntax, 3, "1 or more"},
      {"nop\n//@ memory 1024GiB", ErrorKind::Limit, 3, "past the limit"},
      {"nop\n//@ memory 64 chain 4", ErrorKind::Syntax, 3, "stride"}};
  for (const Case& each : cases) {
    SCOPED_TRACE(each.second_line_on);
    const Failure failure = failure_of([&] { workload_of("//@ real\n" + each.second_line_on); });
    EXPECT_EQ(failure.kind, each.kind);
    EXPECT_EQ(failure.line, each.line);
    EXPECT_THAT(failure.message, testing::HasSubstr(each.says));
  }
}

TEST(Workload, CodeBeforeTheFirstSectionIsAnErrorButMacrosAreNot) {
  EXPECT_EQ(failure_of([] { workload_of("/* a\n*/\nnop\n//@ real\nnop"); }).line, 3);
  const Workload workload = workload_of(".macro two\nnop\nnop\n.endm\n//@ real\n.text\ntwo");
  EXPECT_EQ(workload.program(Variant::Real).body.size(), 2U);
}

TEST(Workload, ARunawayAssemblerIsStopped) {
  for (const char* code : {".rept 1000000000\nnop\n.endr", ".space 1<<40"}) {
    EXPECT_EQ(failure_of([&] { workload_of(code); }).kind, ErrorKind::Limit) << code;
  }
}

TEST(Memory, AChainIsOneCycleThroughEveryLink) {
  for (const std::uint64_t links : {1, 2, 97}) {
    const MemoryPlan plan{links * 72 + 5, MemoryFill::Chain, 72};
    std::vector<std::byte> memory(plan.mapped_bytes(4096));
    plan.write(memory, links);
    Mailbox mailbox{};
    Random random(links);
    mailbox.start_run(plan, random);
    std::set<std::uint64_t> seen;
    std::uint64_t at = mailbox.chain_offset;
    while (seen.insert(at).second) std::memcpy(&at, &memory.at(at), sizeof at);
    EXPECT_EQ(seen.size(), links);
    EXPECT_EQ(at, mailbox.chain_offset);
  }
}

TEST(Workload, AssemblesTheExtensionsOfM4) {
  const Workload workload =
      workload_of("wfet x0\nsmstart\nfmopa za0.d, p0/m, p0/m, z0.d, z1.d\nsmstop");
  EXPECT_THAT(workload.program(Variant::Real).body,
              testing::ElementsAre(0xd5031000, 0xd503477f, 0x80c10000, 0xd503467f));
}

TEST(Workload, CodeInABlockCommentIsLeftOutWithItsDirectives) {
  const Workload workload =
      workload_of("//@ real\nnop /*\n//@ fake\n//@ unroll 7\nisb\n// */\nnop");
  EXPECT_EQ(workload.program(Variant::Real).body.size(), 2U);
  EXPECT_TRUE(workload.program(Variant::Fake).body.empty());
  EXPECT_NE(workload.unroll, 7U);
}

}  // namespace
}  // namespace m1pmu
