#include "snippet/source/snippet.h"

#include <gmock/gmock.h>

#include "snippet/input/front_ends.h"
#include "snippet/input/library.h"
#include "snippet/source/settings.h"
#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {
namespace {

Snippet parse_text(std::string text) { return parse_snippet({"s", "s.s", std::move(text)}); }

TEST(Snippet, ReadsEveryDirective) {
  const Snippet snippet = parse_text(R"(// First
// comment.

// Another.
//@ param N=4 1:8:x2
//@ param M = N * 2
//@ memory N*(PAGE + 64) chain PAGE + 64  // why
//@ expect 1/2
//@ events cycles,0xbf
//@ unroll M
//@ setup
a
// @ SETUP Fake
b
//@real
c
//@ fake
d
//@ support
e)");
  EXPECT_EQ(snippet.description, "First comment.");
  EXPECT_EQ(snippet.setup.at(0).text, "a");
  EXPECT_EQ(snippet.fake.value().setup.at(0).text, "b");
  EXPECT_EQ(snippet.real.body.at(0).number, 16);
  EXPECT_EQ(snippet.fake.value().body.at(0).text, "d");
  EXPECT_EQ(snippet.support.at(0).text, "e");
  EXPECT_EQ(snippet.expect, 0.5);
  EXPECT_EQ(snippet.memory_size.value().text, "N*(PAGE + 64)");
  EXPECT_EQ(snippet.chain_stride.value().text, "PAGE + 64");
  EXPECT_EQ(snippet.find_parameter("n")->range.value().text, "1:8:x2");
  EXPECT_EQ(bind_parameters(snippet, {{"n", 5}}, 4096),
            (Symbols{{"PAGE", 4096}, {"N", 5}, {"M", 10}}));
}

TEST(Snippet, WithoutSectionsIsAllReal) {
  const Snippet snippet = parse_text("// @author someone\nnop\n//@ unroll 2\nnop");
  EXPECT_EQ(snippet.real.body.size(), 2U);
  EXPECT_FALSE(snippet.fake);
}

TEST(Snippet, BothIsTheBodyOfEachSide) {
  EXPECT_EQ(parse_text("//@ both\nnop").fake.value().body.at(0).text, "nop");
}

TEST(Snippet, AWrongDirectiveIsNamedWithItsLine) {
  using namespace std::string_literals;
  const std::vector<std::pair<std::string, std::string>> second_lines = {
      {"//@ rael", "Did you mean real"},         {"// @ fak", "Did you mean fake"},
      {"//@ real", "on line 1 already"},         {"//@ both", "cannot stand with"},
      {"nop //@ fake", "a line of its own"},     {"//@ fake nop", "next line"},
      {"//@ setup fake", "no fake side"},        {"#@ fake", "looks like a directive"},
      {"///@ real", "on line 1 already"},        {"//@ expect 1/0", "not a rate"},
      {"//@ unroll", "needs a value"},           {"//@ expect -1", "not a rate"},
      {"//@ memory 1KiB chain", "chain STRIDE"}, {"//@ param 3=4", "NAME=VALUE"},
      {"//@ param N=1:9:1", "before the range"}, {"\0"s, "not text"}};
  for (const auto& each : second_lines) {
    const Failure failure = failure_of([&] { parse_text("//@ real\n" + each.first); });
    EXPECT_THAT(failure.message, testing::HasSubstr(each.second));
    EXPECT_EQ(failure.line, 2) << each.first;
  }
}

TEST(Library, FoldersAreSortedAndNamesakesToldApart) {
  const Scratch scratch;
  for (const char* name : {"b/x.s", "a/x.S", "a/x~2.s", "a/._x.s", "a/notes.txt", "c/x.s"}) {
    scratch.write(name, "nop");
  }
  std::vector<std::string> names;
  for (const FoundSnippet& found : find_snippets({scratch.path(), "absent.s"})) {
    names.push_back(found.source.name + (found.failure ? "!" : ""));
  }
  EXPECT_THAT(names, testing::ElementsAre("x", "x~2", "x~3", "x~4", "absent.s!"));
}

TEST(Library, NamingNothingAtAllIsAUsageError) {
  EXPECT_EQ(failure_of([] { find_snippets({"absent.s"}); }).kind, ErrorKind::Usage);
}

TEST(Snippet, ADirectiveThatIsCommentedOutDoesNotApply) {
  for (const char* text : {"/*\n//@ expect 2\n*/", "/* //@ expect 2 */", "nop /* a\n @ expect 2 */",
                           "// //@ expect 2", "# //@ expect 2", ".ascii \"//@ expect 2\""}) {
    EXPECT_EQ(parse_text(text).expect, 1) << text;
  }
}

TEST(Snippet, ADirectiveAppliesAfterWhatOnlyLooksLikeAnOpenComment) {
  for (const std::string text :
       {"// /*", "# /*", R"(.ascii "\"/*")", "/* \" */", "/**/", "mov w0, #'\"' /* a */",
        ".if 1; nop; .endif", R"(.byte '\"'; .ascii "/*")"}) {
    EXPECT_EQ(parse_text(text + "\n//@ expect 2").expect, 2) << text;
  }
}

}  // namespace
}  // namespace m1pmu
