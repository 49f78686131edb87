#include <gmock/gmock.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Functions : public CodeOnSimulator {
 protected:
  // 1 + 3n instructions before its ret.
  std::string loop() const {
    return file("loop.s",
                "//@ iterations 2\n.globl sum\n.type sum, %function\nsum: mov x2, 0\n"
                "1: ldr x3, [x0], 8\nsubs x1, x1, 1\nb.ne 1b\nret\n");
  }
};

TEST_F(Functions, ASweepOfAPairInCFindsTheLoad) {
  const CliResult sweep = run("sweep", {kernel_file("pair.c"), "-e", "0x8c-0x9f", "-o", "r.jsonl"});
  ASSERT_EQ(sweep.status, 0) << sweep.out << sweep.err;
  const nlohmann::json load = find_by(sweep.json()["results"][0]["events"], "name", "INST_INT_LD");
  EXPECT_EQ(load["verdict"], "hit") << sweep.out;
  EXPECT_EQ(load["real"], 1);
  EXPECT_THAT(sweep.err, Not(HasSubstr("same code")));

  const std::string recording = scratch_.read("r.jsonl");
  const auto entry = nlohmann::json::parse(split(trim(recording), '\n').back());
  EXPECT_THAT(entry["compiler"]["flags"].get<std::string>(),
              testing::StartsWith("-O2 -march=armv8.5-a+"));
  EXPECT_THAT(entry["compiler"]["version"].get<std::string>(),
              testing::ContainsRegex("[0-9]+\\.[0-9]"));
  EXPECT_EQ(entry["measurements"][0]["code"], "f9400009");
}

TEST_F(Functions, TheCallBelongsToTheHarness) {
  const char* events = "instructions,inst_int_ld,inst_int_alu,inst_branch";
  EXPECT_THAT(counts(measure({kernel_file("pair.c")}, events)), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(counts(measure({kernel_file("pair.c"), "--side", "fake", "--cc", "clang"}, events)),
              ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(counts(measure({loop(), "--args", "mem,100"}, events)),
              ElementsAre(301, 100, 101, 100));
}

TEST_F(Functions, EqualSidesGetAWarningThatTheRecordingKeeps) {
  const std::string pair =
      file("same.cpp", "void real(long* p) { (void)*p; }\nvoid fake(long*) {}\n");
  EXPECT_THAT(run("sweep", {pair, "-e", "0x95", "-o", "r.jsonl"}).err,
              HasSubstr("same: real and fake compile to the same code"));
  EXPECT_THAT(run_cli({"analyze", scratch_.path("r.jsonl")}).err, HasSubstr("the same code"));
  const std::string callers = file("callers.s",
                                   "real: b 1f\nfake: b 1f\n1: ret\n.globl real, fake, f\nf: ret\n"
                                   ".type real, %function\n.size real, 4\n.size fake, 4\n");
  EXPECT_THAT(run("sweep", {callers, "-e", "0x95"}).err, HasSubstr("the same code"));
}

TEST_F(Functions, DirectivesApplyAndParametersAreMacros) {
  const std::string source = file("nops.c", R"(//@ param COUNT=3
//@ iterations 2
//@ setup prepare
/*
//@ unroll 0
*/
//@{
// @param memory is for Doxygen
#define TEXT(x) #x
#define NOPS(n) asm volatile(".rept " TEXT(n) "; nop; .endr")
void prepare(long **memory) { *memory = (long *)memory; }
void follow(volatile long **memory) { NOPS(COUNT); **memory; }
//@}
)");
  EXPECT_THAT(counts(measure({source, "--args", "mem"})), ElementsAre(5));
  EXPECT_THAT(counts(measure({source, "--args", "mem", "--param", "COUNT=6"})), ElementsAre(8));
  EXPECT_THAT(failure(measure({file("if.c", "#if 0\n//@ unroll 2\n#endif\nvoid f(void) {}\n")})),
              HasSubstr("if.c:2 syntax: '//@ unroll' stands inside '#if'"));
}

TEST_F(Functions, ADirectiveAppliesAfterAStringThatLooksLikeAnOpenComment) {
  const std::string source = file("quotes.c", R"(const char *pattern = "'/*";
const char marks[] = {'"', '\"'}, *opener = "/*";
//@ param N=3
long three(void) { return N; }
)");
  EXPECT_THAT(counts(measure({source})), ElementsAre(1));
}

TEST_F(Functions, ScanAndTimelineCallThemToo) {
  const CliResult scan = run("scan", {loop(), "--args", "mem,N", "--param", "N=10:30:10", "-e",
                                      "instructions", "--no-refine", "--samples", "1"});
  ASSERT_EQ(scan.status, 0) << scan.out << scan.err;
  const nlohmann::json points = scan.json()["results"][0]["points"];
  ASSERT_EQ(points.size(), 3U);
  EXPECT_EQ(points[2]["value"], 91);
  const CliResult timeline = run("timeline", {loop(), "--function", "sum", "--args", "mem,4", "-e",
                                              "inst_int_ld", "--samples", "1"});
  ASSERT_EQ(timeline.status, 0) << timeline.out << timeline.err;
  EXPECT_EQ(timeline.json()["results"][0]["series"][0]["points"].back()["max"], 8) << timeline.out;
}

TEST_F(Functions, ArgumentsArriveAsTheConventionHasThem) {
  const std::string source = file("args.c", R"(//@ iterations 1
struct Large { long a[4]; };
struct Large f(char *a, float x, char *end, double y, char *b, int minus, unsigned long all,
               long six, long seven, long eight, long stacked) {
  if (end - a != 64 || x != 1.5f || y != 0.1 || minus != -3 || ~all || stacked != 9) __builtin_trap();
  if ((unsigned long)(b - a) < 4096 || (unsigned long)b % 64 != 1) __builtin_trap();
  return (struct Large){{six, seven, eight}};
})");
  const CliResult all =
      measure({source, "--args", "mem,1.5,same+64,0.1,mem+1,-3,0xffffffffffffffff,6,7,8,3*3"});
  EXPECT_EQ(all.status, 0) << all.out;
  EXPECT_THAT(all.err, Not(HasSubstr("--args")));
  EXPECT_THAT(failure(measure({kernel_file("tbl.c")})),
              HasSubstr("it takes 1 argument, and --args gives 0"));
  EXPECT_THAT(failure(measure({loop(), "--args", "buffer,1"})),
              HasSubstr("'buffer' is none of them"));
}

TEST_F(Functions, WithoutAPrototypeTheCodeShowsWhatIsAFloat) {
  const std::string source = file("floats.c", R"(//@ iterations 1
__attribute__((noinline)) int check(float x) { if (x != 1.5f) __builtin_trap(); return 1; }
int jumps(float x) { return check(x); }
int calls(float x) { return check(x) + 1; }
void stores(float *p, float x) { *(volatile float *)p = x; if (*(volatile float *)p != 1.5f) __builtin_trap(); }
int takes_double(double x) { return x > 1; }
float returns(float x) { return x; })");
  const std::string object =
      compile_to(test_compilers()[0], scratch_.path(source), "-O2", scratch_.path("floats.o"));
  const auto assumptions = [&](const char* function, const char* arguments) {
    return result(call(object, function, arguments)).at("assumptions").dump();
  };
  for (const char* function : {"jumps", "calls"})
    EXPECT_THAT(assumptions(function, "1.5"), Not(HasSubstr("double")));
  EXPECT_EQ(assumptions("stores", "mem,1.5"), "[]");
  EXPECT_EQ(result(call(object, "takes_double", "1.5f"))["returned"], 1);
  EXPECT_THAT(assumptions("returns", "1.5"), HasSubstr("write 1.5f for a float"));
  EXPECT_THAT(failure(call(object, "takes_double", "2")),
              HasSubstr("takes at least 1 floating-point argument"));
}

TEST_F(Functions, AllThatAFunctionNeedsIsLoaded) {
  const std::string source = file("linking.c", "//@ iterations 1\n//@ unroll 2\n#include \"" +
                                                   kernel_file("linking.c") + "\"\n");
  const std::string gcc = test_compilers()[0][0];
  for (const auto& [compiler, flags] : std::vector<std::pair<std::string, std::string>>{
           {gcc, "-O0 -g -fpic -fcommon -fstack-protector-all"},
           {gcc, "-fPIC -ffunction-sections -fdata-sections -ftls-model=initial-exec"},
           {gcc, "-mcmodel=tiny -fPIC -mbranch-protection=standard"},
           {gcc, "-mcmodel=large -fno-pie"},
           {"clang", "-fPIC -moutline-atomics"},
           {"clang", "-O3 -fno-pie -mcmodel=large"}}) {
    const CliResult run = measure(
        {source, "--function", "check", "--args", "1,63", "--cc", compiler, "--cflags", flags});
    EXPECT_EQ(run.status, 0) << compiler << " " << flags << run.out;
    EXPECT_EQ(run.err, "");
  }
  EXPECT_THAT(failure(measure({source, "--function", "main"})), HasSubstr("reached 'printf'"));
}

TEST_F(Functions, CppFunctionsAnswerToTheirPlainNames) {
  const std::string source = file("shapes.cpp", R"(//@ iterations 1
struct Shape { virtual long sides() const { return 0; } };
struct Square : Shape { long sides() const override { return 4; } };
volatile long seed = 5;
long started = seed + 1;
static Shape* new_square() { static Square one; return &one; }
namespace space {
void check() {
  static Shape* volatile shape = seed ? new_square() : nullptr;
  if (shape->sides() != 4 || started != 6) __builtin_trap();
}
}
long twice(long x) { return 2 * x; }
double twice(double x) { return 2 * x; }
)");
  EXPECT_EQ(measure({source, "--function", "check"}).status, 0);
  EXPECT_THAT(counts(measure({source, "--function", "twice(long)", "--args", "1"})),
              ElementsAre(1));
  EXPECT_THAT(failure(measure({source, "--function", "twice"})),
              HasSubstr("twice(long), twice(double)"));
}

TEST_F(Functions, ClangsOwnDirectivesAndCommentsAreAccepted) {
  using namespace std::string_literals;
  const std::string output =
      file("clang.s", "//@ iterations 1\nf: nop\nret\n.addrsig\n.addrsig_sym f\n.byte 0 // \0\n"s);
  EXPECT_THAT(counts(measure({output})), ElementsAre(1));
  EXPECT_THAT(failure(measure({file("a.out", "\177ELF\2\1\1\0\0\0 and more"s), "--function", "f"})),
              HasSubstr("not text"));
}

TEST_F(Functions, ClangsOutputForMacOsRunsToo) {
  const std::string source = file("mac.c", R"(
static const short primes[] = {2, 3, 5, 7};
const char *volatile text = "a;b";
int zeroed[100];
void check(int n, int *a) {
  for (int i = 0; i < 4 * n; i++) zeroed[i] = a[i] * 3 + 1;
  if (primes[n - 5] != 7 || text[1] != ';' || zeroed[31] != 1 || zeroed[32]) __builtin_trap();
})");
  compile_to({"clang", "-target", "arm64-apple-macos"}, scratch_.path(source), "-O2",
             scratch_.path("mac.s"));
  const std::string output = file("mac.s", "//@ iterations 1\n" + scratch_.read("mac.s"));
  EXPECT_THAT(counts(measure({output, "--function", "check", "--args", "8,mem"})),
              ElementsAre(testing::Gt(20)));
}

TEST_F(Functions, WithoutANameTheFunctionsAreListed) {
  EXPECT_THAT(failure(measure({kernel_file("hot.c")})), HasSubstr("--function: sum, saxpy"));
  EXPECT_THAT(failure(measure({loop(), "--function", "summ"})), HasSubstr("Did you mean sum?"));
  EXPECT_THAT(failure(run("sweep", {loop(), "-e", "0x95"})), HasSubstr("no function 'real'"));
}

TEST_F(Functions, ACompileErrorHasItsLine) {
  const std::string typo = file("typo.c", "\nvoid f(void) {\n  nothing = 1;\n}\n");
  const std::string assembly =
      file("asm.c", "void f(void) {\n  asm(\"nop\");\n  asm(\"frob\");\n}\n");
  for (const std::vector<std::string>& compiler : test_compilers()) {
    EXPECT_THAT(failure(measure({typo, "--cc", compiler[0]})),
                AllOf(HasSubstr("typo.c:3 assembly"), HasSubstr("nothing")));
    EXPECT_THAT(failure(measure({assembly, "--cc", compiler[0]})), HasSubstr("asm.c:3 assembly"));
  }
  EXPECT_THAT(failure(measure({typo, "--cc", "no-such-cc"})), HasSubstr("gcc-aarch64-linux-gnu"));
}

TEST_F(Functions, TheCompilerRunsAsTheCallerAndWithinLimits) {
  namespace fs = std::filesystem;
  const std::string compiler =
      scratch_.write("cc", "#!/bin/sh\necho \"cc: error: $(id -u) $(ulimit -v)\" >&2; exit 1\n");
  for (const std::string& path : {compiler, scratch_.path()}) {
    fs::permissions(path, fs::perms::others_read | fs::perms::others_exec | fs::perms::owner_exec,
                    fs::perm_options::add);
  }
  const CliResult run =
      run_cli({"measure", "--backend", "sim", "--json", kernel_file("tbl.c"), "--cc", compiler},
              {.environment = {"SUDO_UID=65534", "SUDO_GID=65534"}});
  EXPECT_THAT(failure(run),
              HasSubstr(std::to_string(getuid() == 0 ? 65534 : getuid()) + " 1048576"));
}

TEST_F(Functions, AFileThatTakesTheCompilerPastALimitIsCompiledOnce) {
  const std::string compiler = scratch_.write(
      "cc", "#!/bin/sh\ncase \"$*\" in *' -c '*) echo x >>calls; kill -KILL $$;; esac\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_exec,
                               std::filesystem::perm_options::add);
  const CliResult run = measure(
      {file("huge.c", "int g;"), file("f.s", "f: b g\n"), "--function", "f", "--cc", compiler});
  EXPECT_THAT(failure(run), HasSubstr("huge.c:null limit: compiling went past the limit"));
  EXPECT_EQ(scratch_.read("calls"), "x\n");
}

TEST_F(Functions, AnotherKindOfObjectIsNamed) {
  for (const auto& [target, kind] : {std::pair("x86_64-linux-gnu", "for x86-64"),
                                     std::pair("arm64-apple-macos", "a Mach-O file"),
                                     std::pair("aarch64-windows-msvc", "a COFF file")}) {
    const std::string object = compile_to({"clang", "-target", target}, kernel_file("tbl.c"), "-O2",
                                          scratch_.path("foreign.o"));
    EXPECT_THAT(failure(measure({object})), HasSubstr(kind));
  }
  compile_to(test_compilers()[0], kernel_file("tbl.c"), "-O2", scratch_.path("whole.o"));
  EXPECT_THAT(failure(measure({file("cut.o", scratch_.read("whole.o").substr(0, 200))})),
              HasSubstr("cut.o:null assembly: the object file is damaged"));
}

TEST_F(Functions, AFaultSaysWhereBySymbolAndOffset) {
  EXPECT_THAT(failure(measure({loop(), "--args", "8,1"})),
              HasSubstr("fault: at sum+0x4, the function accessed a bad address, 0x8"));
  EXPECT_THAT(failure(measure({loop(), "--args", "mem,9000", "--memory", "64KiB"})),
              HasSubstr("mem+0x10000 (each mem has 64 KiB; --memory sets that)"));
  const std::string writer =
      file("writer.s", "f: b g\ng: adr x0, k\nstr x0, [x0]\nret\n.section .rodata\nk: .quad 0\n");
  EXPECT_THAT(failure(measure({writer, "--function", "f"})),
              AllOf(HasSubstr("at g+0x4"), HasSubstr("constant")));
}

TEST_F(Functions, TheScreeningCoversWhatIsLoadedAndWhatIsLinked) {
  const std::string source = file("unsafe.s", R"(.globl calls, writes, patched, safe
calls: nop; svc 0; ret
writes: msr s3_1_c15_c0_0, x0; ret
patched: .reloc ., R_AARCH64_ABS64, word; nop; nop; ret
.weak word
word = 0xd519f000
safe: adr x0, table; ret
.section .rodata
table: .word 0xd519f000, 0xd4000001
)");
  EXPECT_THAT(failure(measure({source, "--function", "calls"})),
              HasSubstr("refused: at calls+0x4"));
  for (const char* name : {"writes", "patched"}) {
    EXPECT_THAT(failure(measure({source, "--function", name})), HasSubstr("Apple's own registers"));
  }
  EXPECT_THAT(counts(measure({source, "--function", "safe"})), ElementsAre(1));
}

TEST_F(Functions, ASnippetWithARoutineOfItsOwnIsStillASnippet) {
  const std::string snippet = file("own.s", "start: bl routine\nb 1f\nroutine: ret\n1:\n");
  const std::string typed = file("typed.s", ".globl f\n.type f, %function\nf: add x0, x0, 1\n");
  EXPECT_THAT(counts(measure({snippet, typed})), ElementsAre(3, 1));
}

TEST_F(Functions, CapitalSFilesArePreprocessed) {
  EXPECT_THAT(counts(measure({kernel_file("define.S")}, "inst_int_ld")), ElementsAre(1));
  file("macros.h", "// A comment.\n#define TWICE(x) x; x\n.set THREE, 3\n.set FOUR, 4\n");
  const std::string source = file("choice.S", R"(#include "macros.h"
#ifdef BROKEN
//@ unroll 1
frob
#else
//@ unroll 2
.rept THREE; TWICE(nop); .endr
#endif
)");
  for (const std::vector<std::string>& compiler : test_compilers()) {
    EXPECT_THAT(counts(measure({source, "--cc", compiler[0]})), ElementsAre(6));
    EXPECT_THAT(failure(measure({source, "--cc", compiler[0], "--cflags", "-DBROKEN"})),
                HasSubstr("choice.S:4 assembly"));
  }
  EXPECT_THAT(failure(measure({file("n.S", "//@ param N=2\n#if N > 1\nnop\n#endif\n")})),
              HasSubstr("n.S:2 syntax: N is a parameter"));
}

}  // namespace
}  // namespace m1pmu
