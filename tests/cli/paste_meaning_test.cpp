// What a paste states, what a repetition of it is, and the listings that it may be.

#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

class PasteMeaning : public CodeOnSimulator {
 protected:
  CliResult paste(const std::string& text, const char* events = "instructions") const {
    return measure({file("paste.s", text)}, events);
  }
};

TEST_F(PasteMeaning, BandwidthLimitsOnlyAStreamWhoseLengthWasGiven) {
  const std::string loop = ".L2:\nldp q0, q1, [x0]\nadd x0, x0, 32\nsubs x1, x1, 1\nbne .L2";
  const CliResult assumed = paste(loop, "cycles");
  EXPECT_THAT(counts(assumed), ElementsAre(DoubleNear(1, 0.05)));
  EXPECT_THAT(result(assumed)["assumptions"].dump(), HasSubstr("bandwidth does not limit"));
  EXPECT_THAT(counts(paste("//@ unroll 100\n//@ iterations 1000\n" + loop, "cycles")),
              ElementsAre(testing::Gt(1.1)));
}

TEST_F(PasteMeaning, TheLinesBeforeALoopAreItsSetUp) {
  const CliResult chain = paste(
      "mov w2, 0\nfmov d3, 2.0\n.p2align 4\n.L7:\nadd w2, w2, 1\nfmadd d3, d3, d1, d1\ncmp w0, "
      "w2\nbgt .L7",
      "instructions,cycles");
  EXPECT_THAT(counts(chain), ElementsAre(4, DoubleNear(4, 0.005)));
  EXPECT_EQ(result(chain)["repetition"], "one turn of the loop on lines 5 to 8");
  // Each store feeds the next turn's load.
  EXPECT_THAT(counts(paste("add x3, x0, 8\n.L2:\nldr x4, [x0], 8\nmul x4, x4, x4\nmul x4, x4, "
                           "x4\nstr x4, [x3], 8\nsubs x1, x1, 1\nbne .L2",
                           "cycles")),
              ElementsAre(DoubleNear(10, 0.1)));
  const std::string filter =
      "\n.L2:\nldr w4, [x0], 4\ncmp w4, w5\nbge .L3\nstr w4, [x1], 4\n.L3:\nsubs x2, x2, 1\nbne "
      ".L2";
  for (const std::string before :
       {"mov w5, 9", "ldr w5, =99999", "cbz x2, .L9\nmov w5, 9\nb .L2\n.L8: mov w5, 0\nret",
        "mov w6, 9\ncbnz x2, .L1\nret\n.L1: mov w5, w6",
        ".section .rodata\n.LC0:\n.word 9\n.text\nadrp x5, .LC0\nldr w5, [x5, :lo12:.LC0]"}) {
    EXPECT_THAT(counts(paste(before + filter, "inst_int_st")), ElementsAre(1)) << before;
  }
  EXPECT_THAT(counts(paste("//@ setup\nmov w5, 0\n//@ real\nmov w5, 9" + filter, "inst_int_st")),
              ElementsAre(0));
}

TEST_F(PasteMeaning, WhatTheLeadInStatesNeverEndsTheRun) {
  for (const char* text :
       {"sub sp, sp, 256\nmov x1, sp\n.L2:\nldr x2, [x1], 64\ncmp x1, x3\nbne .L2",
        "mov w1, 1000\n.L2:\nldr x2, [x0, w1, uxtw 3]\nsubs w1, w1, 1\nbne .L2",
        "adrp x0, table\nadd x1, x0, :lo12:table\n.L2:\nldr x2, [x1], -8\ncmp x1, x0\nbne .L2",
        "ldp x1, x3, [x0, 16]\n.L2:\nldr x2, [x1], 8\ncmp x1, x3\nbne .L2",
        "mov x19, 5\nbl allocate\nmov x1, x0\n.L2:\nldr x2, [x1], 8\ncmp x1, x3\nbne .L2",
        "mov x1, 0\n.L2:\nldr x2, [x1], 8\ncmp x1, x3\nbne .L2"}) {
    EXPECT_THAT(counts(paste(text, "instructions,inst_int_ld,inst_branch_taken")),
                ElementsAre(3, 1, 1))
        << text;
  }
  // The counter passes its limit early in the run.
  EXPECT_THAT(
      counts(paste("mov x1, 0\n.L2:\nadd x1, x1, 1\ncmp x1, 1000\nblt .L2", "inst_branch_taken")),
      ElementsAre(testing::Ge(0.95)));
}

TEST_F(PasteMeaning, ARepetitionOfACompilersLoopIsOneTurn) {
  const CliResult counted =
      paste("mov x1, 0\n.L2:\neor x3, x3, x1\nadd x1, x1, 1\ncmp x1, 64\nbne .L2");
  EXPECT_THAT(counts(counted), ElementsAre(4));
  EXPECT_THAT(result(counted)["repetition"].dump(), HasSubstr("one turn"));
}

TEST_F(PasteMeaning, AnInnerLoopRunsWholeIfItsCountIsConstant) {
  const auto nest = [&](const std::string& start, const std::string& compare,
                        const std::string& before = "") {
    return counts(paste(before + ".L2:\n" + start +
                        "\n.L3:\nldr d1, [x1, x4, lsl 3]\nfadd d0, d0, d1\nadd x4, x4, 1\n" +
                        compare +
                        "\nbne .L3\nstr d0, [x0], 8\nadd x1, x1, 512\nsubs x2, x2, 1\nbne .L2\n//@ "
                        "iterations 2"))
        .at(0);
  };
  EXPECT_EQ(nest("mov x4, 0", "cmp x4, 64"), 1 + 5 * 64 + 4);
  EXPECT_EQ(nest("mov x4, 0", "cmp x4, x5", "mov x5, 10\n"), 1 + 5 * 10 + 4);
  EXPECT_EQ(nest("mov x4, 0", "cmp x4, x5"), 1 + 5 + 4);
  EXPECT_EQ(nest("mov x4, 0", "cmp x4, x2", "mov x2, 10\n"), 1 + 5 + 4);
  EXPECT_THAT(counts(paste(".L2:\nadd x5, x1, 80\n.L3:\nldr x3, [x1], 8\ncmp x1, x5\nbne .L3\nsubs "
                           "x2, x2, 1\nbne .L2")),
              ElementsAre(1 + 3 * 10 + 2));
}

TEST_F(PasteMeaning, ATurnStartsAtTheHeaderThoughARareBlockStandsAboveIt) {
  const std::string loop =
      ".L1:\nstr w3, [x1]\n.L2:\nldr w3, [x0], 4\ncmp w3, w5\nb.eq .L1\nsubs x2, x2, 1\nb.ne .L2";
  for (const std::string before : {"mov w5, 9\nb .L2\n", "mov w5, 9\n"}) {
    const CliResult run = paste(before + loop, "instructions,inst_int_st,inst_branch_taken");
    EXPECT_THAT(counts(run), ElementsAre(5, 0, 1)) << before;
    EXPECT_THAT(result(run)["assumptions"].dump(), testing::Not(HasSubstr("inner loop")));
  }
  const CliResult rare = paste(loop, "instructions,inst_int_st");
  EXPECT_THAT(counts(rare), ElementsAre(4, 1));
  EXPECT_EQ(result(rare)["repetition"], "one turn of the loop on lines 2 to 8");
}

TEST_F(PasteMeaning, ASemicolonThatCouldBeReadBothWaysIsAnError) {
  EXPECT_THAT(failure(paste("fmul.2d v0, v1, v2\nsub x0, x0, #1 ; sub x1, x1, #1")),
              HasSubstr("paste.s:2 syntax: '; sub x1, x1, #1' is a comment to"));
  EXPECT_THAT(counts(paste("fmul v0.2d, v1.2d, v2.2d\nsub x0, x0, #1 ; sub x1, x1, #1")),
              ElementsAre(3));
  EXPECT_THAT(counts(paste("fmul.2d v0, v1, v2 ; scale both lanes\nsub x0, x0, #1; sub x1, x1, "
                           "#1\n; sub x2, x2, #1")),
              ElementsAre(3));
  EXPECT_THAT(failure(paste("nop ; frob x0")), HasSubstr("unknown mnemonic"));
}

TEST_F(PasteMeaning, ASlipIsNotTakenForAPaste) {
  const std::string loop = "add x0, x0, 1\ncbz x3, fnish\nsubs x1, x1, 1\n";
  for (const std::string& text :
       {"1: " + loop + "b.ne 1b\nfinish:", ".L1: " + loop + "b.ne .L1\nfinish:",
        "top: " + loop + "b.ne top\nout: nop"}) {
    EXPECT_THAT(failure(paste(text)), HasSubstr("paste.s:2 assembly: 'fnish' is not defined"));
  }
  EXPECT_THAT(counts(paste("1: " + loop + "b.ne 1b")), ElementsAre(4));
}

TEST_F(PasteMeaning, CommonListingsAreRead) {
  const std::string loop = ".L3:\n  ldr x3, [x0], 8\n  cmp x0, x1\n  bne .L3\n";
  const std::string hotspot =
      "  0x0000ffff8c004a20:   ldr\t\tx3, [x0], #8     ;*laload\n"
      "                    ; - Walk::walk@12\n"
      "  0x0000ffff8c004a24:   cmp\t\tx0, x1\n"
      "  0x0000ffff8c004a28:   b.ne\t\t#0xffff8c004a20";
  const std::string dotnet =
      "; Assembly listing for method Walk\n"
      "G_M7_IG02:   ; offs=0x0008, size=0x000C, bbWeight=4\n"
      "   ldr x3, [x0], #8\n   cmp x0, x1\n   bne G_M7_IG02\n"
      "\t\t;; size=12 bbWeight=4 PerfScore 18.00";
  const std::string perf_screen =
      "       \u2502    while (p != end)\n"
      "  2.50 \u25021c:\u250c\u2500\u2192ldr   x3, [x0], #8\n"
      " 80.00 \u2502   \u2502  cmp   x0, x1\n"
      " 17.50 \u2502   \u2514\u2500\u2500b.ne  1c  // b.any\n"
      "       \u2502    \u2190 ret";
  const std::string go =
      "TEXT main.walk(SB) walk.go\n"
      "  walk.go:5\t0x7a3d0\t\tf8408403\t\tMOVD.P 8(R0), R3   // ldr x3, [x0],#8\t\n"
      "  walk.go:4\t0x7a3d4\t\teb01001f\t\tCMP R1, R0   // cmp x0, x1\t\n"
      "  walk.go:4\t0x7a3d8\t\t54ffffc1\t\tBNE -2(PC)   // b.ne .+0xfffffffffffffff8\t\n"
      "  walk.go:7\t0x7a3dc\t\td65f03c0\t\tRET   // ret\t";
  for (const std::string& listing : std::vector<std::string>{
           "walk(long const*, long const*):\n" + loop + "  ret",
           "long walk<long>(long*, std::pair<int, int>):  // @walk\n" + loop + "  ret",
           "walk:\n" + loop + "  ret",
           "<[u8; 4] as example::Walk>::walk::h0123:\n  cbz x1, .LBB0_9\n" + loop +
               "  ret\n.LBB0_9:\n  adrp x2, .L__unnamed_1\n  bl "
               "core::panicking::panic_bounds_check::h4567",
           hotspot, dotnet, perf_screen, go}) {
    EXPECT_THAT(counts(paste(listing, "instructions,inst_int_ld")), ElementsAre(3, 1)) << listing;
  }
}

TEST_F(PasteMeaning, ALongPasteNamesTheLimit) {
  std::string body;
  for (int line = 0; line < 8100; ++line) body += "ldr x1, [x0]\n";
  for (const std::string& text : {".L1:\n" + body + "b.ne .L1", "1:\n" + body + "b.ne 1b"}) {
    EXPECT_THAT(failure(paste(text)),
                HasSubstr("limit: pasted code has 8000 instructions at most"));
  }
}

TEST_F(PasteMeaning, WhatShowCodePrintsIsASnippetThatCountsTheSame) {
  const std::string source = file("loop.s",
                                  "mov w5, 9\nldr x1, [x7, 8]\n.L2:\nldr w4, [x0], 4\ncmp w4, "
                                  "w5\nbge .L3\nstr w4, [x1], 4\n.L3:\nsubs x2, x2, 1\nbne .L2");
  const CliResult shown =
      run_cli({"measure", "--backend", "sim", "--show-code", scratch_.path(source)});
  EXPECT_THAT(shown.out,
              testing::ContainsRegex("//@ setup real.*mov w5, 9.*//@ real.*str w4, \\[x1\\], 4"));
  const char* events = "instructions,inst_int_st,inst_branch_taken,cycles";
  const CliResult plain = measure({file("plain.s", shown.out)}, events);
  // The simulator shortens the run of a paste, but not of the snippet that sets its own length.
  EXPECT_THAT(counts(plain),
              testing::Pointwise(testing::DoubleNear(0.01), counts(measure({source}, events))));
  EXPECT_EQ(result(plain)["assumptions"].size(), 0U);
}

}  // namespace
}  // namespace m1pmu
