#include <gmock/gmock.h>

#include "snippet/harness/workload.h"
#include "snippet/input/front_ends.h"
#include "snippet/input/library.h"
#include "support/cli.h"
#include "support/compilers.h"

namespace m1pmu {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class PastedCode : public testing::Test {
 protected:
  static CliResult run_on_sim(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--backend", "sim", "--json"});
    return run_cli(arguments);
  }

  static CliResult measure_file(const std::string& file, const std::string& events) {
    return run_on_sim({"measure", file, "--samples", "1", "-e", events});
  }

  // In a short run, unless the text sets its length.
  CliResult measure(std::string text, const std::string& events = "instructions,inst_int_ld") {
    if (text.find("//@ iterations") == std::string::npos) text += "\n//@ iterations 3\n";
    return measure_file(scratch_.write("paste.s", text), events);
  }

  static std::vector<double> counts(const CliResult& run, int result = 0) {
    EXPECT_EQ(run.status, 0) << run.out << run.err;
    std::vector<double> values;
    const nlohmann::json document = run.json();
    for (const auto& event : document.at("results").at(result).at("events")) {
      values.push_back(event.at("value"));
    }
    return values;
  }

  static std::vector<std::string> names(const CliResult& run) {
    std::vector<std::string> all;
    const nlohmann::json document = run.json();
    for (const auto& result : document.at("results")) all.push_back(result.at("name"));
    return all;
  }

  Scratch scratch_;
};

TEST_F(PastedCode, ALoopFromGccOrObjdumpCountsOneTurn) {
  for (const std::string file : {"gcc-loop.s", "objdump-loop.s"}) {
    const CliResult run = measure_file(kernel_file(file), "instructions,inst_int_ld");
    EXPECT_THAT(counts(run), ElementsAre(5, 1)) << file;
    EXPECT_THAT(run.err, HasSubstr("x2 points to memory"));
  }
}

TEST_F(PastedCode, ALoopInApplesSyntaxCountsOneTurn) {
  EXPECT_THAT(counts(measure_file(kernel_file("apple-loop.s"), "instructions")), ElementsAre(9));
}

TEST_F(PastedCode, ExegesisAnnotationsSetRegisters) {
  EXPECT_THAT(counts(measure_file(kernel_file("exegesis.s"), "cycles")),
              ElementsAre(DoubleNear(9, 0.01)));
}

TEST_F(PastedCode, EachRegionOfLlvmMcaIsAResult) {
  const CliResult run = measure_file(kernel_file("mca.s"), "cycles");
  EXPECT_THAT(names(run), ElementsAre("mca:a", "mca:b"));
  for (const int region : {0, 1})
    EXPECT_THAT(counts(run, region), ElementsAre(DoubleNear(3, 0.01)));
}

TEST_F(PastedCode, OsacasMarkersPickALoopOutOfAWholeFile) {
  const std::string head = ".type f, %function\nf:\n.cfi_startproc\nbl setup\n";
  const std::string loop = ".L2:\nldr x1, [x0, -8]!\ncmp x0, x5\nbne .L2\n";
  const std::string tail = "ret\n.cfi_endproc\n.section .rodata\n.word 1\n";
  EXPECT_THAT(counts(measure(head + "// OSACA-BEGIN\n" + loop + "// OSACA-END\n" + tail)),
              ElementsAre(3, 1));
  EXPECT_THAT(counts(measure(head + "mov x1, #111 // OSACA START\n.byte 213,3,32,31\n" + loop +
                             "mov x1, #222\n.byte 213\n.byte 3\n.byte 32\n.byte 31\n" + tail)),
              ElementsAre(3, 1));
}

TEST_F(PastedCode, RegionsMayOverlapAndKeepTheirLineNumbers) {
  const CliResult run = measure(
      "# LLVM-MCA-BEGIN a\nldr x0, [x1]\n# LLVM-MCA-BEGIN b\nnop\n# LLVM-MCA-END a\nfrob\n"
      "# LLVM-MCA-END b\n");
  const nlohmann::json results = run.json().at("results");
  EXPECT_EQ(results[0]["events"][0]["value"], 2);
  EXPECT_EQ(results[1]["error"]["line"], 6);
  EXPECT_THAT(measure("nop\n# LLVM-MCA-END\n").out, HasSubstr("has not begun"));
  EXPECT_THAT(counts(measure("nop\n/*\n# LLVM-MCA-BEGIN\n*/\nnop\n")), ElementsAre(2, 0));
}

TEST_F(PastedCode, ARegionIsFoundAfterWhatOnlyLooksLikeAnOpenComment) {
  const std::string region = "\n# LLVM-MCA-BEGIN\nldr x0, [x1]\n# LLVM-MCA-END\nnop\n";
  for (const std::string before : {"nop /* a // b */", R"(.ascii "/*")"}) {
    EXPECT_THAT(counts(measure(before + region)), ElementsAre(1, 1)) << before;
  }
}

TEST_F(PastedCode, ExegesisMemoryIsFilledAndFollowed) {
  // The second load runs only if the block holds its value, and the vector register its upper half.
  const CliResult run = measure(R"(
# LLVM-EXEGESIS-MEM-DEF block 4096 7fffffff
# LLVM-EXEGESIS-MEM-MAP block 8192
# LLVM-EXEGESIS-DEFREG X1 2ff8
# LLVM-EXEGESIS-DEFREG Q3 7fffffff7fffffff0000000000000001
# LLVM-EXEGESIS-SNIPPET-ADDRESS 10000
ldr x0, [x1]
mov x2, v3.d[1]
cmp x0, x2
b.ne 1f
ldr x0, [x1]
1:)");
  EXPECT_THAT(counts(run), ElementsAre(5, 2));
  EXPECT_THAT(run.err,
              HasSubstr("line 6, 'LLVM-EXEGESIS-SNIPPET-ADDRESS 10000', is not understood"));
}

TEST_F(PastedCode, EveryDisassemblersListingIsRead) {
  for (const std::string listing :
       {"0000000000000000 <f>:\n   8: 41 84 40 f8  \tldr\tx1, [x2], #8\n"
        "   c: e1 ff ff b5  \tcbnz\tx1, 0x8 <f+0x8>\n  10: c0 03 5f d6  \tret\n",
        "  18:\tldr\tx1, [x2], #8\n  1c:\tcbnz\tx1, 18 <f+0x18>\n",
        "0000000100003f50\tldr\tx1, [x2], #0x8\n0000000100003f54\tcbnz\tx1, 0x100003f50\n",
        "=> 0x0000000000400580 <+16>:\tldr\tx1, [x2], #8\n"
        "   0x0000000000400584 <+20>:\tcbnz\tx1, 0x400580 <f+16>\n",
        "s.o:     file format elf64-littleaarch64\nlong f(long *p) {\n  while (*p++);\n"
        "   8:\tf8408441 \tldr\tx1, [x2], #8\n   c:\tb5ffffe1 \tcbnz\tx1, 8 <f+0x8>\n  return "
        "0;\n}\n",
        "         : 5   while (*p++);\n   72.62 :   18:   ldr  x1, [x2], #8\n   27.38 :   1c:   "
        "cbnz x1, 18\n",
        "->  0x100003f50 <+16>: ldr    x1, [x2], #0x8\n"
        "    0x100003f54 <+20>: cbnz   x1, 0x100003f50    ; <+16> at f.c:3\n"}) {
    EXPECT_THAT(counts(measure(listing)), ElementsAre(2, 1)) << listing;
  }
}

TEST_F(PastedCode, PerfsAnnotationIsReadWholeWithPercentagesOrCounts) {
  const std::string heading =
      " Percent |\tSource code & Disassembly of a for cycles (590 samples, percent: local period)\n"
      "----------------------------------------\n         :\n"
      "         : 3    Disassembly of section .text:\n         : 5    0000000000001170 <f>:\n";
  for (const std::string lines :
       {"   72.62 :   1170:   ldr x1, [x2], #8\n   27.38 :   1174:   cbnz x1, 1170 <f>\n",
        "     428 :   1170:   ldr x1, [x2], #8\n       0 :   1174:   cbnz x1, 1170 <f>\n"}) {
    const CliResult run = measure(heading + lines);
    EXPECT_THAT(counts(run), ElementsAre(2, 1)) << lines;
    EXPECT_THAT(run.err, ::testing::Not(HasSubstr("only lines with an address"))) << lines;
  }
}

TEST_F(PastedCode, WhatWasNotPastedIsStoodInFor) {
  const CliResult run = measure(R"(
.L4:
  .loc 1 7 3 view .LVU9
  adrp x3, :got:table
  ldr x3, [x3, #:got_lo12:table]
  ldr w1, [x3, x0, lsl 2]
  .cfi_def_cfa_offset 16
  cbz w1, .L9
  .p2align 5
  ldr d0, .LC1
  str w1, [x5, #:lo12:.LANCHOR0+4]
  add x0, x0, 1
  cmp x0, x2
  blt .L4)",
                                "instructions,inst_int_ld,inst_branch_taken");
  EXPECT_THAT(counts(run), ElementsAre(9, 2, 1));
  EXPECT_THAT(run.err, HasSubstr("the condition on lines 8 and 14 is reversed"));
}

TEST_F(PastedCode, MemoryLastsARunAsLongAsHardwares) {
  const CliResult run = measure(R"(
//@ iterations 1000
.L1:
  ldr x1, [sp, 24]
  ldr x3, [x1], -64
  ldr x4, [x3, w6, uxtw 3]
  str x1, [sp, 24]
  sub w6, w6, 1
  cbnz w6, .L1)");
  EXPECT_THAT(counts(run), ElementsAre(6, 3));
  EXPECT_THAT(run.err, HasSubstr("[sp, #24] and what line 5 loads point to"));
}

TEST_F(PastedCode, AnIndexOf32BitsMayCountDownInARunOfAnyLength) {
  const std::string loop =
      ".L3:\nsub w5, w2, w3\nldr w4, [x1, w3, uxtw 2]\nldr w5, [x1, x5, lsl 2]\n"
      "sub w3, w3, #3\ncmp w3, 5\nbne .L3\n";
  for (const std::string length : {"", "//@ unroll 10\n//@ iterations 1\n"}) {
    const std::string file = scratch_.write("down.s", length + loop);
    EXPECT_THAT(counts(measure_file(file, "instructions,inst_int_ld")), ElementsAre(6, 2));
  }
}

// The assumed w0 sends the first load further than the stream gets in the turns that are traced.
TEST_F(PastedCode, AFarFirstAccessDoesNotHideAStream) {
  const std::string loop =
      ".L3:\nadd x4, x1, w0, uxtw #4\nldrb w5, [x4, x3]\nmov w0, 0\nadd x3, x3, 4\n"
      "cmp x3, x2\nbne .L3\n//@ iterations 200\n";
  EXPECT_THAT(counts(measure(loop)), ElementsAre(6, 1));
}

TEST_F(PastedCode, AStrideThatWasPastedIsKept) {
  const CliResult run = measure(
      "mov x2, 16384\n.L3:\nldr d1, [x0]\nadd x0, x0, x2\nsubs x1, x1, 1\nbne .L3\n//@ iterations "
      "10",
      "l1d_tlb_miss_nonspec");
  EXPECT_THAT(counts(run), ElementsAre(DoubleNear(1, 0.01)));
  EXPECT_THAT(run.err, Not(HasSubstr("stride of")));
}

TEST_F(PastedCode, ALoopMayUseEveryRegister) {
  std::string loop = ".L1:\n";
  for (int number = 1; number <= 30; ++number)
    loop += "ldr x0, [x" + std::to_string(number) + "], 8\n";
  const CliResult run = measure(loop + "cbz x0, .L1");
  EXPECT_THAT(counts(run), ElementsAre(31, 30));
  EXPECT_THAT(run.err, HasSubstr("no register is free"));
}

TEST_F(PastedCode, ApplesArrangementsReachEveryKindOfOperand) {
  EXPECT_THAT(counts(measure(R"(
LBB0_1:            ; =>This Inner Loop Header: Depth=1
  ;DEBUG_VALUE: i <- 0
  adrp x8, lCPI0_0@PAGE
  ldr q0, [x8, lCPI0_0@PAGEOFF]
  ld1.s { v1 }[1], [x9], x10
  smlal2.4s v2, v1, v0[3]
  uaddw.8h v3, v3, v1
  xtn2.16b v4, v3
  uadalp.2d v5, v2
  tbl.8b v6, { v0, v1 }, v4
  addv.4s s7, v2
  mov d7, v5[1]
  b LBB0_1)",
                             "instructions")),
              ElementsAre(11));
  EXPECT_THAT(counts(run_on_sim({"measure", "--asm", "fadd.2d v0, v1, v2 ; nop", "-e",
                                 "instructions", "--samples", "1"})),
              ElementsAre(2));
}

TEST_F(PastedCode, TheSetupOverridesWhatIsAssumed) {
  const std::string loop =
      "again:\nldr x1, [x0]\nldr x4, [x5]\nadd x0, x0, x2\nsubs x3, x3, 1\nb.ne again";
  EXPECT_THAT(measure(loop).err, HasSubstr("x2 is a stride of 8"));
  const CliResult run = measure("//@ setup\nmov x0, x28\nldr x2, =PAGE\n//@ real\n" + loop);
  EXPECT_THAT(counts(run), ElementsAre(5, 2));
  EXPECT_THAT(run.err, HasSubstr(": x5 points to"));
  EXPECT_THAT(run.err, Not(HasSubstr("stride")));
}

TEST_F(PastedCode, ALoopThatWorksAsItStandsRunsWhole) {
  const std::vector<std::pair<std::string, double>> bodies = {
      {"mov x0, #10\n1: subs x0, x0, #1\nb.ne 1b", 21},
      {"//@ unroll 1\nmov x0, #5000\nagain: subs x0, x0, #1\nb.ne again", 10001},
      {"//@ setup\nmov x2, x28\n//@ real\nadd x3, x2, #16\n1: ldr x1, [x2], 8\ncmp x2, x3\nbne 1b",
       7},
      {"1: ldxr x0, [x28]\nstxr w1, x0, [x28]\ncbnz w1, 1b", 3},
      {"1: nop\ncbnz x0, 1b", 2},
      {"//@ unroll 1\n//@ iterations 1\n//@ setup\nmov x0, #9\n//@ real\n.L1: subs x0, x0, #1\nbne "
       ".L1",
       18}};
  for (const auto& [body, instructions] : bodies) {
    const CliResult run = measure(body, "instructions");
    EXPECT_THAT(counts(run), ElementsAre(instructions)) << body;
    EXPECT_THAT(run.out, HasSubstr("with every turn of the loop")) << body;
  }
}

TEST_F(PastedCode, EveryBuiltinReachesTheAssemblerAsItIsWritten) {
  for (const Builtin& builtin : builtins()) {
    Snippet written = parse_plain_snippet(builtin.source);
    const BuildRequest request{bind_parameters(written, {}, 16 * kKiB)};
    Snippet emitted = plain_snippet(parse_snippet(builtin.source), request);
    const auto lines = [](Snippet& snippet) {
      std::vector<std::string> texts;
      for (const Section* section : snippet.sections()) {
        for (const SourceLine& line : *section) texts.push_back(line.text);
      }
      return texts;
    };
    EXPECT_EQ(lines(emitted), lines(written)) << builtin.source.name;
  }
}

TEST_F(PastedCode, WhatCannotRunSaysWhy) {
  EXPECT_THAT(measure(".L1:\nbl sqrt\nsubs x19, x19, 1\nbne .L1").out, HasSubstr("was not pasted"));
  EXPECT_THAT(measure(".L1: ldr x0, [x1], 8\ncbnz x0, .L1\n.L2: ldr x0, [x1], 8\ncbnz x0, .L2").out,
              HasSubstr("2 loops, which end on lines 2 and 4"));
  EXPECT_THAT(measure(".L1: ldr x0, [x1], 8\ncbz x0, .L1\nblr x0\nb .L1").out,
              HasSubstr("through a register"));
  EXPECT_THAT(measure("Disassembly of section .text:\n<f>:\n\tcbz\tx2, <f+0x4>\n\tret").out,
              HasSubstr("has no addresses"));
  EXPECT_THAT(measure("cbz x0, dnoe\nnop\ndone:").out, HasSubstr("'dnoe' is not defined"));
  EXPECT_THAT(measure("//@ iterations 1000000\n.L1: ldr x0, [x1], 128\ncbnz x0, .L1").out,
              HasSubstr("lower 'iterations'"));
}

TEST_F(PastedCode, ListsOfParametersRunEveryCombination) {
  const std::string file = scratch_.write("nops.s", "//@ iterations 2\n.rept A * B\nnop\n.endr");
  const std::string plain = scratch_.write("plain.s", "//@ iterations 2\nnop");
  const CliResult run = run_on_sim({"measure", file, plain, "--param", "A=1,2", "--param", "B=3, 5",
                                    "-e", "instructions", "--samples", "1"});
  EXPECT_THAT(names(run),
              ElementsAre("nops A=1 B=3", "nops A=1 B=5", "nops A=2 B=3", "nops A=2 B=5", "plain"));
  EXPECT_THAT(counts(run, 1), ElementsAre(5));
  EXPECT_THAT(counts(run, 2), ElementsAre(6));
  for (const std::string wrong : {"A=1,,2", "A=1,1", "C=1,2"}) {
    EXPECT_EQ(run_on_sim({"measure", file, "--param", wrong}).status, 2) << wrong;
  }
}

TEST_F(PastedCode, ScanAndTimelineTakeCodeFromTheCommandLine) {
  const CliResult scan =
      run_on_sim({"scan", "--asm", ".rept N * K; nop; .endr", "--param", "N=1:3:1", "--param",
                  "K=1,2", "-e", "instructions", "--no-refine"});
  EXPECT_EQ(scan.status, 0) << scan.err;
  EXPECT_THAT(names(scan), ElementsAre(testing::EndsWith("K=1"), testing::EndsWith("K=2")));
  const CliResult timeline =
      run_on_sim({"timeline", "--asm", "ldr x0, [x1]", "--setup", "mov x1, x28", "--samples", "1"});
  EXPECT_EQ(timeline.status, 0) << timeline.err;
  EXPECT_THAT(names(timeline), ElementsAre("ldr x0, [x1]"));
  EXPECT_EQ(run_on_sim({"timeline"}).status, 2);
}

TEST_F(PastedCode, SweepTakesItsSidesFromTheCommandLine) {
  const auto sweep = [](const std::string& fake) {
    return run_cli({"sweep", "--backend", "sim", "-e", "0x95", "--setup", "mov x1, x28", "--real",
                    "ldr x0, [x1]", "--fake", fake});
  };
  EXPECT_THAT(sweep("add x0, x1, #0").out, testing::ContainsRegex("hit +0x95 +INST_INT_LD"));
  const CliResult wrong = sweep("nop\nfrob");
  EXPECT_THAT(wrong.out + wrong.err, HasSubstr("--fake:2"));
  EXPECT_EQ(run_on_sim({"sweep", "--real", "nop"}).status, 2);
}

}  // namespace
}  // namespace m1pmu
