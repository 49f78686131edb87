// What --args gives a function, with and without a prototype.

#include "cli/code_on_simulator.h"

namespace m1pmu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class FunctionArguments : public CodeOnSimulator {
 protected:
  // `loads(n)` makes n integer loads.
  std::string with_loads(const std::string& name, const std::string& code) const {
    return file(name, R"(//@ unroll 2
//@ iterations 1
static inline __attribute__((always_inline)) long loads(long n) {
  for (long left = n; left > 0; left--) __asm__ volatile("ldr x10, [sp]" ::: "x10");
  return n;
}
)" + code);
  }

  double loads_of(const std::string& source, const std::string& function,
                  const std::string& arguments,
                  const std::string& compiler = test_compilers()[0][0]) const {
    return counts(call(source, function, arguments, "inst_int_ld", {"--cc", compiler})).at(0);
  }

  nlohmann::json returned(const std::string& source, const std::string& function,
                          const std::string& arguments) const {
    return result(call(source, function, arguments)).at("returned");
  }
};

TEST_F(FunctionArguments, ValuesAreConvertedToTheParametersTypes) {
  const std::string source = with_loads("types.c", R"(
typedef float Four __attribute__((vector_size(16)));
struct Span { int from, to; };
long real(double x) { return loads(x); }
long whole(const void *p, long n) { return loads(n); }
long lanes(Four v) { return loads(v[0] + v[1] + v[2] + v[3]); }
long span(struct Span s) { return loads(s.to - s.from); }
long old_style(x) float x; { return loads(x); })");
  for (const std::vector<std::string>& compiler : test_compilers()) {
    EXPECT_EQ(loads_of(source, "real", "100", compiler[0]), 100);
    EXPECT_EQ(loads_of(source, "whole", "mem,1e3", compiler[0]), 1000);
    EXPECT_EQ(loads_of(source, "lanes", "25.0f", compiler[0]), 100);
    EXPECT_EQ(loads_of(source, "lanes", "{1,2,3,4}", compiler[0]), 10);
    EXPECT_EQ(loads_of(source, "span", "{10,110}", compiler[0]), 100);
  }
  EXPECT_EQ(loads_of(source, "old_style", "7"), 7);
}

TEST_F(FunctionArguments, ValuesMeanWhatTheyDoInAnInitialiserOfC) {
  const std::string source = file("braces.c", R"(//@ iterations 1
struct Row { int cells[2]; union { int whole; float real; }; int last; };
struct Wave { _Complex double z; int n; };
int row(struct Row r) { return r.cells[0] * 1000 + r.cells[1] * 100 + r.whole * 10 + r.last; }
double wave(struct Wave w) { return __real__ w.z * 100 + __imag__ w.z * 10 + w.n; }
long pick(_Bool first, const char *p, unsigned long n) { return first ? n : p != 0; })");
  EXPECT_EQ(returned(source, "row", "{1,2,3,4}"), 1234);
  EXPECT_EQ(returned(source, "row", "{1,2}"), 1200);
  EXPECT_EQ(returned(source, "row", "{{1},3,4}"), 1034);
  EXPECT_EQ(returned(source, "wave", "{1,2}"), 102);
  EXPECT_EQ(returned(source, "wave", "{{1,2},3}"), 123);
  EXPECT_EQ(returned(source, "pick", "true,NULL,7UL"), 7);
  EXPECT_EQ(returned(source, "pick", "false,nullptr,0xfl"), 0);
  EXPECT_THAT(failure(call(source, "row", "{1,2,3,4,5}")), HasSubstr("it has 4 members"));
}

TEST_F(FunctionArguments, TheBytesOfAStringAreNotTakenForAnObject) {
  const std::string source = file("object.cpp", R"(//@ iterations 1
struct Text { const char *data; long size; ~Text(); };
struct Header { char tag, version; };
long size(const Text &text) { return text.size; }
long version(const Header *header) { return header->version; })");
  file("input", "a\3");
  for (const char* list : {R"("abc")", "@input"})
    EXPECT_THAT(failure(call(source, "size", list)), HasSubstr("write its members")) << list;
  EXPECT_EQ(returned(source, "size", R"({"abc",len})"), 3);
  EXPECT_EQ(returned(source, "version", "@input"), 3);
}

TEST_F(FunctionArguments, AWrongListIsAnErrorThatPrintsThePrototype) {
  const std::string source = file("f.c",
                                  "struct P { char a, b; };\nint f(const char *p, int n) { return "
                                  "p[n]; }\nint g(struct P p) { return p.b; }");
  for (const auto& [list, why] :
       std::vector<std::pair<std::string, std::string>>{{"mem,1,000", "--args gives 3"},
                                                        {"mem", "--args gives 1"},
                                                        {"100,mem", "a pointer takes"},
                                                        {"mem,mem", "write a number"},
                                                        {"mem,2.5", "not whole"},
                                                        {"mem,1<<40", "does not fit"},
                                                        {"mem,{1}", "write a number"}}) {
    EXPECT_THAT(failure(call(source, "f", list)),
                AllOf(HasSubstr("int f(const char *p, int n)"), HasSubstr(why)));
  }
  EXPECT_THAT(failure(call(source, "g", "{1,2,3}")), HasSubstr("it has 2 members"));
  EXPECT_THAT(failure(call(source, "g", "1")), HasSubstr("write its members"));
  EXPECT_THAT(failure(call(source, "f", "mem,len")), HasSubstr("len needs a string"));
}

TEST_F(FunctionArguments, StringsFilesAndListsArePointedTo) {
  const std::string source = file("text.c", R"(//@ iterations 1
struct Node { int key; double weight; const char *name; };
long length(const volatile char *text) { long n = 0; while (text[n]) n++; return n; }
long last(const unsigned char *bytes, long n) { return bytes[n - 1]; }
long distance(const char *begin, const char *end) { return end - begin; }
long third(const short *values) { return values[2]; }
long word(const void *values) { return ((const long *)values)[1]; }
double node(const struct Node *n) { return n->key + n->weight + n->name[1]; }
const char *next(const char *p) { return p + 1; })");
  const CliResult text = call(source, "length", R"("abcdefgh")", "inst_int_ld");
  EXPECT_THAT(counts(text), ElementsAre(9));
  EXPECT_EQ(result(text)["returned"], 8);
  EXPECT_EQ(returned(source, "length", R"("a,\"b\n")"), 5);
  file("input", std::string("ab\0\xfe", 4));
  EXPECT_EQ(returned(source, "last", "@input,len"), 254);
  EXPECT_EQ(returned(source, "distance", "@input,same+len"), 4);
  EXPECT_EQ(returned(source, "third", "[1,2,-3]"), -3);
  EXPECT_EQ(returned(source, "word", "[1,1<<40]"), 1L << 40);
  EXPECT_EQ(returned(source, "node", R"({1,0.5,"ab"})"), 99.5);
  EXPECT_EQ(returned(source, "next", "mem"), nullptr);
  EXPECT_THAT(failure(call(source, "length", "@absent")), HasSubstr("absent"));

  const std::string rows = file("rows.s",
                                ".globl copy\ncopy: ldp x2, x3, [x0]\n1: ldr x4, [x2], 8\nstr x4, "
                                "[x3], 8\nsubs x1, x1, 1\nb.ne 1b\nret\n//@ iterations 1\n");
  EXPECT_THAT(counts(call(rows, "copy", "[mem,mem],100", "inst_int_st")), ElementsAre(100));
}

TEST_F(FunctionArguments, AStaticFunctionKeepsTheArgumentsThatItDeclares) {
  const std::string source = file("local.c", R"(//@ iterations 1
static __attribute__((noinline)) long total(const volatile long *a, long n) {
  long sum = 0;
  while (n-- > 0) sum += *a++;
  return sum;
}
static inline long unused(long n) { return n + 1; }
inline long c99(long n) { return n + 2; }
long table[500];
int main(void) { return total(table, 500); })");
  for (const std::vector<std::string>& compiler : test_compilers()) {
    EXPECT_EQ(loads_of(source, "total", "mem,10", compiler[0]), 10);
    for (const auto& [name, value] : {std::pair("unused", 2), std::pair("c99", 3)}) {
      EXPECT_EQ(result(call(source, name, "1", "instructions", {"--cc", compiler[0]}))["returned"],
                value);
    }
    for (const char* debug : {"-g0", "-g"}) {
      std::vector<std::string> command = compiler;
      command.emplace_back(debug);
      const std::string object =
          compile_to(command, scratch_.path(source), "-O2", scratch_.path("local.o"));
      EXPECT_THAT(failure(call(object, "total", "mem,10")),
                  AllOf(HasSubstr("lost"), HasSubstr("name the source")))
          << compiler[0] << debug;
    }
  }
}

TEST_F(FunctionArguments, CppClassesAndReferencesFollowTheirConvention) {
  const std::string source = file("classes.cpp", R"(//@ iterations 1
struct Point { double x, y; };
struct Owner { long value; ~Owner() { asm(""); } };
struct Counter { int count; int plus(int more); };
int Counter::plus(int more) { return count + more; }
double sum(const Point& p, const long& k) { return p.x + p.y + k; }
long owned(Owner o) { return o.value; }
Owner make(long value) { return {value}; }
template <class T> T twice(T x) { return x + x; }
namespace { long same(long x) { return x + 1; } double same(double x) { return x; } })");
  EXPECT_EQ(returned(source, "sum", "{1,2},3"), 6);
  EXPECT_EQ(returned(source, "owned", "{5}"), 5);
  EXPECT_EQ(returned(source, "make", "5"), nullptr);
  EXPECT_EQ(returned(source, "Counter::plus", "{4},1"), 5);
  EXPECT_EQ(returned(source, "twice<float>", "4"), 8);
  EXPECT_EQ(returned(source, "same(long)", "2"), 3);
}

TEST_F(FunctionArguments, AFunctionMayReturnAStructOfAnySize) {
  const std::string source = file("large.c", R"(//@ unroll 1
//@ iterations 1
struct Large { volatile long words[20000]; };
struct Large make(long x) { struct Large l; for (int i = 0; i < 20000; i++) l.words[i] = x; return l; })");
  const std::string object =
      compile_to(test_compilers()[0], scratch_.path(source), "-O2", scratch_.path("large.o"));
  for (const std::string& input : {source, object}) {
    EXPECT_THAT(counts(call(input, "make", "1", "inst_int_st")), ElementsAre(testing::Ge(20000)))
        << input;
  }
}

TEST_F(FunctionArguments, WithoutAPrototypeOnlyAListThatIsSurelyTooShortIsAnError) {
  const auto function = [&](const std::string& code) {
    return file("f.s", "//@ iterations 1\n.globl f\nf:\n" + code + "\nret\n");
  };
  for (const char* code :
       {"eor v0.16b, v0.16b, v0.16b\nstr q0, [x0]", "eor x1, x1, x1\nstr x1, [x0]",
        "sub x3, x3, x3", "cmp x0, 0\nsbc x2, x2, x2",
        "ld1 {v1.s}[0], [x0]\nuzp1 v2.4s, v1.4s, v3.4s", "cmeq v4.4s, v4.4s, v4.4s"}) {
    const CliResult run = call(function(code), "f", "mem");
    EXPECT_THAT(result(run)["warnings"], IsEmpty()) << code;
    EXPECT_EQ(run.err, "") << code;
  }
  // The second branch follows the first, so x4 is read only where it was written.
  EXPECT_EQ(call(function("cbz x0, 1f\nmov x4, 8\n1: cbz x0, 2f\nldr x5, [x0, x4]\n2:"), "f", "mem")
                .status,
            0);
  EXPECT_THAT(failure(call(function("cbz x0, 2f\n1: subs x2, x2, 1\nb.ne 1b\n2:"), "f", "mem")),
              HasSubstr("reads x2, so it takes at least 3"));
  EXPECT_THAT(failure(call(function("nop"), "f", "{1,2}")), HasSubstr("no debug information"));
}

TEST_F(FunctionArguments, DebugInformationWithoutTypesIsNoPrototype) {
  file("f.c", "long f(long a, long b) { return a - b; }");
  for (std::vector<std::string> compiler : test_compilers()) {
    compiler.emplace_back("-g1");
    EXPECT_EQ(returned(compile_to(compiler, scratch_.path("f.c"), "-O2", scratch_.path("f.o")), "f",
                       "7,2"),
              5);
  }
}

}  // namespace
}  // namespace m1pmu
