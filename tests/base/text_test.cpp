#include "base/text.h"

#include <gmock/gmock.h>

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Text, NumbersAreReadWholeOrNotAtAll) {
  EXPECT_EQ(parse_unsigned("0x1F"), 31U);
  EXPECT_EQ(parse_unsigned("010"), 10U);
  for (const char* bad : {"", "-1", "1x", " 1", "0x", "18446744073709551616"}) {
    EXPECT_EQ(parse_unsigned(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(parse_real("1.5e1"), 15.0);
  for (const char* bad : {"nan", "inf", "1,5", "1e999"}) EXPECT_EQ(parse_real(bad), std::nullopt);
}

TEST(Text, NothingPrintableCanSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\nb"), "a\\x1b[2J\\x0ab");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
  EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(printable("caf\xc3\xa9"), "caf\xc3\xa9");
  // An overlong '/', a surrogate, a value past U+10FFFF and a character cut short.
  for (const char* bad : {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) {
    EXPECT_EQ(printable(bad).size(), 4 * std::string_view(bad).size());
  }
  EXPECT_EQ(printable("\xf0\x9f\x8d\x8e\xe2\x82\xac"), "\xf0\x9f\x8d\x8e\xe2\x82\xac");
  EXPECT_EQ(printable_lines("a\n\tb\r"), "a\n\tb\\x0d");
}

TEST(Text, AShellWordStaysOneWord) {
  EXPECT_EQ(shell_quote("a/b.s"), "a/b.s");
  EXPECT_EQ(shell_quote("it's $(x)"), "'it'\\''s $(x)'");
  EXPECT_EQ(shell_quote(""), "''");
}

TEST(Text, NearestFindsSlipsAndNothingElse) {
  const std::vector<std::string> names = {"INST_LDST", "INST_ALL", "MAP_STALL"};
  EXPECT_THAT(nearest("inst_lsdt", names), ElementsAre("INST_LDST"));
  EXPECT_THAT(nearest("stall", names), ElementsAre("MAP_STALL"));
  EXPECT_THAT(nearest("banana", names), IsEmpty());
}

}  // namespace
}  // namespace m1pmu
