// Each call sees the input that the user gave, and the result says what ran.

#include "base/text.h"
#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CallInputs : public CodeOnSimulator {
 protected:
  // 100 numbers in falling order take 4950 moves and 99 insertions.
  std::string insertion_sort() const {
    return file("insertion.c", R"(//@ setup descend
void descend(int *keys, int count) { while (count > 0) *keys++ = count--; }
void insert_all(volatile int *keys, int count) {
  for (int next = 1; next < count; next++) {
    int key = keys[next], hole = next;
    for (int left; hole > 0 && (left = keys[hole - 1]) > key; hole--) keys[hole] = left;
    keys[hole] = key;
  }
})");
  }

  static std::string assumptions(const CliResult& run) { return result(run)["assumptions"].dump(); }
};

TEST_F(CallInputs, EachCallOfASortGetsTheUnsortedInput) {
  const CliResult sorted = call(insertion_sort(), "insert_all", "mem,100", "inst_int_st");
  EXPECT_THAT(counts(sorted), ElementsAre(5049));
  EXPECT_THAT(assumptions(sorted), HasSubstr("restored before each"));
  const nlohmann::json points =
      result(run("scan", {insertion_sort(), "--args", "mem,N", "--param", "N=10:20:10", "-e",
                          "inst_int_st", "--no-refine"}))["points"];
  EXPECT_EQ(points[0]["value"], 45 + 9);
  EXPECT_EQ(points[1]["value"], 190 + 19);
  const nlohmann::json timeline = result(run(
      "timeline", {insertion_sort(), "--args", "mem,5", "-e", "inst_int_st", "--samples", "1"}));
  EXPECT_EQ(timeline["series"][0]["points"].back()["max"], 10 + 4);
}

TEST_F(CallInputs, NoiseDoesNotChangeWhatIsRestored) {
  EXPECT_THAT(
      assumptions(call(insertion_sort(), "insert_all", "mem,30", "inst_int_st", {"--noise", "1"})),
      HasSubstr("restored"));
  EXPECT_EQ(
      assumptions(call(kernel_file("hot.c"), "saxpy", "mem,mem,2,100", "cycles", {"--noise", "1"})),
      "[]");
}

TEST_F(CallInputs, WhateverACallChangesIsRestoredIfItMatters) {
  const std::string source = file("state.c", R"(
#define STORES(n) for (long left = (n); left > 0; left--) __asm__ volatile("str q0, [sp, -16]")
static long known[64];
long fibonacci(int n) { if (n < 2) return n; if (!known[n]) { STORES(1); known[n] = fibonacci(n - 1) + fibonacci(n - 2); } return known[n]; }
void toggles(void) { static int odd; STORES((odd ^= 1) ? 30 : 20); }
void grows(void) { static long calls; STORES(++calls); }
void flushes(void) { static int held; if (++held == 50) { held = 0; STORES(1000); } }
void appends(long *log) { static long end; log[end] = 1; end += 400; STORES(3); }
void consumes(char *text) { while (*text) { *text++ = 0; STORES(1); } }
)");
  const auto stores = [&](const char* function, const char* arguments) {
    return counts(call(source, function, arguments, "inst_simd_st")).at(0);
  };
  EXPECT_EQ(stores("fibonacci", "40"), 39);
  EXPECT_EQ(stores("toggles", ""), 30);
  EXPECT_EQ(stores("grows", ""), 1);
  EXPECT_EQ(stores("flushes", ""), 0);
  EXPECT_EQ(stores("appends", "mem"), 3);
  EXPECT_EQ(stores("consumes", R"("abcde")"), 5);
  EXPECT_EQ(result(call(source, "fibonacci", "40"))["returned"], 102334155);
}

TEST_F(CallInputs, TwoWaysOfEqualLengthAreToldApart) {
  const std::string source = file("ways.s",
                                  ".globl f\nf: ldr x1, [x0]\nstr x0, [x0]\ncbnz x1, 1f\nldr x2, "
                                  "[x0]\nb 2f\n1: nop\nnop\n2: ret\n");
  EXPECT_THAT(counts(call(source, "f", "mem", "inst_int_ld")), ElementsAre(2));
}

TEST_F(CallInputs, AChangeThatShowsOnlyAfterManyRunsIsUndoneToo) {
  const std::string source = file("late.c", R"(//@ unroll 10
//@ iterations 1
void late(void) { static int calls; if (++calls > 45) __asm__ volatile("str q0, [sp, -16]"); })");
  EXPECT_THAT(counts(run("measure", {source, "-e", "inst_simd_st"})), ElementsAre(0));
}

TEST_F(CallInputs, APlainKernelKeepsItsLongRuns) {
  const CliResult saxpy = call(kernel_file("hot.c"), "saxpy", "mem,mem,2,8", "instructions",
                               {"-o", "r.jsonl", "--memory", "1MiB random"});
  EXPECT_THAT(result(saxpy)["assumptions"], IsEmpty());
  const auto entry = nlohmann::json::parse(split(trim(scratch_.read("r.jsonl")), '\n').back());
  EXPECT_EQ(entry["measurements"][0]["repetitions"], 20'000);
}

TEST_F(CallInputs, ThePredictorsCannotLearnRandomMemory) {
  const std::string source = file("branches.s", R"(.globl large, one, table
large: ldrb w2, [x0], 1; tbz w2, 7, 1f; nop
1: subs x1, x1, 1; b.ne large; ret
one: ldrb w2, [x0]; tbz w2, 7, 1f; nop
1: ret
table: ldrb w2, [x0], 1; and x2, x2, 8; adr x3, 1f; add x3, x3, x2; br x3
1: nop; b 2f; nop; b 2f
2: subs x1, x1, 1; b.ne table; ret
)");
  const auto mispredicts = [&](const char* function, const char* arguments) {
    return counts(call(source, function, arguments, "branch_mispred_nonspec",
                       {"--memory", "1MiB random"}))
        .at(0);
  };
  EXPECT_THAT(mispredicts("large", "mem,1000"), DoubleNear(500, 25));
  EXPECT_THAT(mispredicts("one", "mem"), DoubleNear(0.5, 0.2));
  EXPECT_THAT(mispredicts("table", "mem,200"), DoubleNear(100, 15));
}

TEST_F(CallInputs, AFunctionsOwnRandomNumbersGoOn) {
  const std::string source = file("draws.c", R"(
static unsigned long state = 1;
void flips(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  for (int bit = 54; bit < 64; bit++) if (state >> bit & 1) __asm__ volatile("nop");
})");
  const CliResult flips = call(source, "flips", "", "branch_mispred_nonspec");
  EXPECT_THAT(counts(flips), ElementsAre(DoubleNear(5.5, 1)));
  EXPECT_THAT(assumptions(flips), HasSubstr("keep their values"));
}

TEST_F(CallInputs, EveryFormatSaysWhatRan) {
  const std::string source =
      file("idle.c",
           "//@ iterations 1\nlong first(const long *a, long n) { return *a + n; }\nvoid "
           "unused(long n) { long s = 0; while (n-- > 0) s += n; }");
  const nlohmann::json first =
      result(call(source, "first", "mem,2*3", "instructions", {"-q", "-o", "first.jsonl"}));
  EXPECT_EQ(first["call"], "first(mem, 6)");
  EXPECT_EQ(first["memory"], "mem has 8 MiB of zeros");
  EXPECT_EQ(first["returned"], 6);
  EXPECT_EQ(first["repetition"], "one call");
  const nlohmann::json unused =
      result(call(source, "unused", "1000", "instructions", {"-q", "-o", "unused.jsonl"}));
  EXPECT_EQ(unused["returned"], nullptr);
  EXPECT_THAT(unused["warnings"].dump(), HasSubstr("the compiler left no work"));
  call(insertion_sort(), "insert_all", "mem,5", "instructions", {"-o", "sort.jsonl"});

  file("all.jsonl",
       scratch_.read("first.jsonl") + scratch_.read("unused.jsonl") + scratch_.read("sort.jsonl"));
  const auto says_all =
      AllOf(HasSubstr("first(mem, 6)"), HasSubstr("8 MiB of zeros"), HasSubstr("one call"),
            HasSubstr("left no work"), HasSubstr("restored before each"));
  for (const char* format : {"--all", "--json", "--csv"}) {
    EXPECT_THAT(run_cli({"analyze", scratch_.path("all.jsonl"), "-q", format}).out, says_all)
        << format;
  }
  EXPECT_THAT(run_cli({"analyze", scratch_.path("all.jsonl")}).out, HasSubstr("which returned 6"));
  EXPECT_EQ(
      run_cli({"report", scratch_.path("all.jsonl"), "-o", scratch_.path("atlas.html")}).status, 0);
  EXPECT_THAT(scratch_.read("atlas.html"), says_all);
}

TEST_F(CallInputs, ShowCodePrintsTheCallAndRunsNothing) {
  const std::string source = file(
      "trap.c",
      "//@ setup prepare\nvoid prepare(void) {}\nvoid f(long n, double x) { __builtin_trap(); }");
  const CliResult shown = run_cli({"measure", "--backend", "sim", scratch_.path(source), "--args",
                                   "77,1", "--show-code", "-o", scratch_.path("r.jsonl")});
  EXPECT_EQ(shown.status, 0) << shown.err;
  EXPECT_THAT(shown.out, AllOf(HasSubstr("bl prepare"), HasSubstr("mov x0, #77"),
                               HasSubstr("fmov d0, x9"), HasSubstr("bl f\n"), HasSubstr("brk")));
  EXPECT_FALSE(std::filesystem::exists(scratch_.path("r.jsonl")));
  EXPECT_EQ(run_cli({"measure", "--backend", "sim", scratch_.path(source), "--show-code"}).status,
            1);
}

}  // namespace
}  // namespace m1pmu
