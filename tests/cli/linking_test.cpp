// What a function reaches: other files, the libraries, and symbols that nothing defines.

#include <unistd.h>

#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Linking = CodeOnSimulator;

TEST_F(Linking, AnUndefinedSymbolIsAnErrorOnlyIfItIsReached) {
  const std::string source = file("checked.c", R"(//@ iterations 1
#include <stdlib.h>
extern int elsewhere(void), table[];
extern __thread int per_thread;
long get(const long *a, int how) {
  if (how == 1) abort();
  return how == 2 ? elsewhere() : how == 3 ? table[100] : how == 4 ? per_thread : *a;
})");
  EXPECT_THAT(counts(call(source, "get", "mem,0", "inst_int_st")), ElementsAre(testing::Lt(4)));
  for (const auto& [how, name] :
       {std::pair("1", "'abort'"), std::pair("2", "'elsewhere', which is undefined"),
        std::pair("3", "'table'"), std::pair("4", "'per_thread'")}) {
    EXPECT_THAT(failure(call(source, "get", std::string("mem,") + how)), HasSubstr(name));
  }
}

TEST_F(Linking, AFunctionRunsWhateverItSharesWithOthers) {
  const std::string source = file("shared.s", R"(//@ iterations 1
.globl choose, other, first, second
choose: adr x1, choices; ldrsw x2, [x1, x0, lsl 2]; add x1, x1, x2; br x1
1: mov x0, 10; ret
2: mov x0, 20; add x0, x0, 1; nop; ret
other: adr x1, others; ldrsw x2, [x1]; add x1, x1, x2; br x1
3: adrp x0, missing; ldr w0, [x0, :lo12:missing]; ret
.type first, %function
first: mov x1, 1
.size first, . - first
second: add x0, x0, x0, lsl 1; add x0, x0, x1; ret
.section .rodata
.balign 4
choices: .word 1b - choices, 2b - choices
others: .word 3b - others
.aeabi_subsection aeabi_feature_and_bits, optional, uleb128
.aeabi_attribute Tag_Feature_BTI, 0
)");
  EXPECT_THAT(counts(call(source, "choose", "1")), ElementsAre(7));
  EXPECT_THAT(failure(call(source, "other", "")), HasSubstr("'missing'"));
  const CliResult falls_through = call(source, "first", "5");
  EXPECT_THAT(counts(falls_through), ElementsAre(3));
  EXPECT_EQ(result(falls_through)["returned"], 16);
}

TEST_F(Linking, FilesThatAreNamedTogetherSupplyEachOthersSymbols) {
  file("user.c",
       "//@ iterations 1\nextern const int squares[];\nint shift(int);\nint f(int i) { return "
       "shift(squares[i]); }");
  file("table.c", "//@ param LAST=9\nconst int squares[] = {0, 1, 4, LAST};");
  file("shift.s", ".globl shift\nshift: lsl w0, w0, 1\nret\n");
  const nlohmann::json one =
      result(measure({"table.c", "user.c", "shift.s", "--function", "f", "--args", "3"}));
  EXPECT_EQ(one["name"], "user:f");
  EXPECT_EQ(one["returned"], 18);

  // Two versions of a function are two results, as they are when they are named apart.
  file("again.c",
       "//@ iterations 1\nextern const int squares[];\nint f(int i) { return squares[i]; }");
  const nlohmann::json both =
      measure({"user.c", "again.c", "table.c", "shift.s", "--function", "f", "--args", "2"})
          .json()["results"];
  ASSERT_EQ(both.size(), 2U);
  EXPECT_EQ(both[0]["returned"], 8);
  EXPECT_EQ(both[1]["returned"], 4);

  file("broken.c", "\nint squares[] = {oops};");
  EXPECT_THAT(failure(measure({"broken.c", "again.c", "--function", "f", "--args", "2"})),
              HasSubstr("broken.c:2"));
  EXPECT_THAT(failure(measure({"user.c", "table.c", "--function", "g"})),
              HasSubstr("no function 'g'"));
}

TEST_F(Linking, TheCLibrarysOwnCodeIsCounted) {
  const std::string source = file("library.c", R"(//@ unroll 2
//@ iterations 1
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void copy(char *to, const char *from, long n) { memcpy(to, from, n); }
float power(float x) { return expf(x); }
int domain(double x) { errno = 0; volatile double y = log(x); return errno == EDOM; }
double parse(const char *text) { return strtod(text, 0) + (isdigit(*text) != 0); }
static int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }
int sort(int *a, int n) { for (int i = 0; i < n; i++) a[i] = n - i; qsort(a, n, 4, compare); return a[1]; }
long grow(long n) { long *volatile p = calloc(n, 8); p[1] = 5; p = realloc(p, 80 * n); long r = p[0] + p[1]; free(p); return r; }
void *take(long n) { return malloc(n); }
int process(void) { return getpid(); })");
  // Each load or store of a pair moves 16 or 32 bytes, depending on glibc's version.
  const CliResult copy = call(source, "copy", "mem,mem,4096", "inst_ldst");
  EXPECT_THAT(counts(copy), ElementsAre(AllOf(testing::Ge(256), testing::Le(530))));
  EXPECT_THAT(result(copy)["assumptions"], IsEmpty());
  EXPECT_NEAR(result(call(source, "power", "1"))["returned"], 2.71828, 1e-5);
  EXPECT_EQ(result(call(source, "domain", "-1"))["returned"], 1);
  EXPECT_EQ(result(call(source, "parse", R"("1.5")"))["returned"], 2.5);
  EXPECT_EQ(result(call(source, "sort", "mem,400"))["returned"], 2);
  const nlohmann::json grown = result(call(source, "grow", "10"));
  EXPECT_EQ(grown["returned"], 5);
  EXPECT_THAT(grown["assumptions"].dump(), AllOf(HasSubstr("malloc"), HasSubstr("m1pmu's own")));
  EXPECT_THAT(failure(call(source, "take", "1<<30")), HasSubstr("16 MiB that malloc has"));
  EXPECT_THAT(failure(call(source, "process", "")),
              AllOf(HasSubstr("refused: at "), HasSubstr("getpid"), HasSubstr("system calls")));
}

TEST_F(Linking, TheStandInsServeWhateverElseTheFileTakesFromTheLibrary) {
  // valloc and fork bring in the library's own allocator, which needs a kernel.
  const std::string source = file("heap.c", R"(//@ unroll 2
//@ iterations 2
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) { return valloc(1) != 0 && fork(); }
long copy(const char *text) { char *volatile p = strdup(text); long n = strlen(p); free(p); return n; }
long aligned(long to) {
  void *volatile first = malloc(1), *volatile a = aligned_alloc(to, 100), *b;
  if (posix_memalign(&b, to, 100) != 0 || malloc_usable_size(b) < 100) return -1;
  long wrong = ((long)a | (long)b) % to;
  memset(a, 7, 100);
  char *moved = realloc(a, 5000);
  wrong += moved[99] != 7;
  free(b), free(moved), free(first);
  return wrong;
}
void *too_many(long n) { return calloc(n, n); })");
  const nlohmann::json copied = result(call(source, "copy", R"("abc")"));
  EXPECT_EQ(copied["returned"], 3);
  // A block that is freed and taken again does not make the calls differ.
  EXPECT_THAT(copied["assumptions"].get<std::vector<std::string>>(),
              ElementsAre(HasSubstr("calls of free and malloc go to m1pmu's own")));
  for (const char* alignment : {"8", "64", "4096"})
    EXPECT_EQ(result(call(source, "aligned", alignment))["returned"], 0) << alignment;
  EXPECT_THAT(failure(call(source, "too_many", "1<<32")), HasSubstr("16 MiB that malloc has"));

  const nlohmann::json own = result(call(
      file("own.s", "//@ iterations 1\n.globl f, malloc\nf: b malloc\nmalloc: mov x0, 5\nret\n"),
      "f", ""));
  EXPECT_EQ(own["returned"], 5);
  EXPECT_THAT(own["assumptions"].dump(), testing::Not(HasSubstr("malloc")));
}

TEST_F(Linking, CppStreamsAndAlignedObjectsRun) {
  const std::string source = file("stream.cpp", R"(//@ iterations 1
#include <memory>
#include <sstream>
struct alignas(256) Line { char bytes[256]; };
long offset() { auto p = std::make_unique<Line>(); volatile long at = (long)p.get(); return at % 256; }
long digits(int n) { std::ostringstream out; out << n; return out.str().size(); })");
  const std::vector<std::string> options = {"--cflags", "-std=c++17"};
  EXPECT_EQ(result(call(source, "offset", "", "instructions", options))["returned"], 0);
  EXPECT_EQ(result(call(source, "digits", "12345", "instructions", options))["returned"], 5);
}

TEST_F(Linking, AFunctionIsNotMistakenForItsNamesakeInTheLibrary) {
  // glibc has a static function of this name.
  const std::string source =
      file("name.c",
           "//@ iterations 1\n#include <stdlib.h>\nlong str_to_mpn(char *s) { return strtod(s, 0); "
           "}\nlong read_int(char *s) { return strtod(s, 0); }");
  for (const char* name : {"str_to_mpn", "read_int"})
    EXPECT_EQ(result(call(source, name, R"("42")"))["returned"], 42);
}

TEST_F(Linking, ConstructorsThatCannotRunAreLeftOutWithAWarning) {
  const std::string source =
      file("registered.cpp",
           "//@ iterations 1\nint enrol();\nint token = enrol();\nint f() { return token + 1; }");
  const nlohmann::json one = result(call(source, "f", ""));
  EXPECT_EQ(one["returned"], 1);
  EXPECT_THAT(one["warnings"].dump(),
              AllOf(HasSubstr("constructors did not run"), HasSubstr("enrol()")));
}

TEST_F(Linking, ALinkersErrorHasItsLine) {
  const std::string source = file(
      "odd.s",
      ".globl f\nf: adrp x0, odd\nldr x0, [x0, :lo12:odd]\nret\n.data\n.byte 0\nodd: .quad 0\n");
  EXPECT_THAT(failure(call(source, "f", "")), HasSubstr("odd.s:3 assembly: cannot link it"));
  EXPECT_THAT(
      failure(call(file("huge.c", "char a[1L << 30];\nint f(long i) { return a[i]; }"), "f", "0")),
      HasSubstr("limit: with '.bss', the file's own data is past the limit of 768 MiB"));
}

TEST_F(Linking, TheLinkerRunsAsTheCallerAndWithinLimits) {
  namespace fs = std::filesystem;
  const std::string linker =
      scratch_.write("ld", "#!/bin/sh\necho \"ld: $(id -u) $(ulimit -v)\" >&2; exit 1\n");
  for (const std::string& path : {linker, scratch_.path()}) {
    fs::permissions(path, fs::perms::others_read | fs::perms::others_exec | fs::perms::owner_exec,
                    fs::perm_options::add);
  }
  const CliResult run =
      run_cli({"measure", "--backend", "sim", "--json", scratch_.write("f.s", "f: ret\n"),
               "--function", "f"},
              {.environment = {"SUDO_UID=65534", "SUDO_GID=65534", "M1PMU_LD=" + linker}});
  EXPECT_THAT(failure(run),
              HasSubstr(std::to_string(getuid() == 0 ? 65534 : getuid()) + " 1048576"));
}

TEST_F(Linking, CodeIsCompiledForTheChipThatIsMeasured) {
  const std::string source = file("features.c", R"(//@ iterations 1
int features(void) {
  int found = 0;
#if __ARM_FEATURE_SHA3 && __ARM_FEATURE_DOTPROD && __ARM_FEATURE_FP16_VECTOR_ARITHMETIC && __ARM_FEATURE_ATOMICS
  found += 1;
#endif
#if __ARM_FEATURE_MATMUL_INT8
  found += 2;
#endif
#if __ARM_FEATURE_SM4 || __ARM_FEATURE_SVE
  found += 4;
#endif
  return found;
})");
  for (const std::vector<std::string>& compiler : test_compilers()) {
    const auto features = [&](const char* option, const char* value) {
      return result(measure({source, "--cc", compiler[0], option, value}))["returned"];
    };
    EXPECT_EQ(features("--chip", "m1"), 1);
    EXPECT_EQ(features("--chip", "m4"), 3);
    EXPECT_EQ(features("--cflags", "-march=armv8-a"), 0);
  }
}

TEST_F(Linking, WithoutLibgccOnlyACallOfTheCLibraryFails) {
  const std::string gcc = test_compilers()[0][0];
  const ProcessResult libc = run_process({gcc, "-print-file-name=libc.a"});
  std::filesystem::create_symlink(libc.out.substr(0, libc.out.find('\n')), scratch_.path("libc.a"));
  const std::string compiler = file(
      "cc.sh", "[ $1 = -print-search-dirs ] && echo 'libraries: =.' || exec " + gcc + " \"$@\"\n");
  const std::string source = file("length.c", R"(//@ iterations 1
#include <string.h>
long length(const char *text) { return text ? strlen(text) : -1; })");
  const auto length = [&](const char* text) {
    return call(source, "length", text, "instructions", {"--cc", "sh " + compiler});
  };
  EXPECT_EQ(result(length("0"))["returned"], -1);
  EXPECT_THAT(failure(length("mem")), AllOf(HasSubstr("'strlen'"), HasSubstr("libgcc.a")));
}

TEST_F(Linking, TheMessageNamesTheCause) {
  const std::string hidden =
      file("hidden.S", "#ifdef FAST\n.globl f\nf: neg x0, x0\nret\n#endif\n");
  EXPECT_THAT(failure(measure({hidden, "--args", "1"})),
              HasSubstr("the preprocessor left no code"));
  EXPECT_EQ(result(measure({hidden, "--args", "1", "--cflags", "-DFAST"}))["returned"], -1);
  const std::string lower =
      file("lower.s", "#define AT 24\n.globl f\nf: ldr x1, [x0, #AT]\nadd x0, x1, #AT\nret\n");
  EXPECT_THAT(counts(measure({lower, "--args", "mem"})), ElementsAre(2));
  const std::string neon = file("neon.c", "#include <string.h>\nint f(void) { return 0; }");
  EXPECT_THAT(failure(measure({neon, "--cc", "clang", "--cflags", "-nostdlibinc"})),
              HasSubstr("libc6-dev"));
}

}  // namespace
}  // namespace m1pmu
