#include "host/command_words.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace m1pmu {
namespace {

TEST(SplitCommand, HonoursQuotesAndExpandsNothing) {
  EXPECT_THAT(split_command(R"( a  'b c'"d" '' e\ f "\"\n" '\' $HOME *; )").words,
              ::testing::ElementsAre("a", "b cd", "", "e f", "\"\\n", "\\", "$HOME", "*;"));
  EXPECT_EQ(failure_of([] { split_command("echo 'a"); }).message, "the command has no closing '");
  EXPECT_EQ(failure_of([] { split_command(" "); }).message, "the command is empty");
}

TEST(SplitCommand, NamesTheFirstWordThatAShellWouldReadOtherwise) {
  for (const std::string word : {"|", "a|b", ">out", "2>&1", "&", "a;", "*.log", "a?", "[ab].c",
                                 "$HOME", "$(id)", "`id`", "~/a", "#", "a.{c,h}", "{1..9}"}) {
    EXPECT_EQ(split_command("app -v " + word + " *").shell_syntax, word);
  }
  EXPECT_EQ(split_command(R"(app "in $HOME")").shell_syntax, "in $HOME");
  EXPECT_FALSE(
      split_command(R"(app '|' '$a' "*" \* "\$a" a~ a#b {} -x=1 A=1 '{a,b}')").shell_syntax);
  EXPECT_EQ(split_command("LD_PRELOAD=/lib/a.so app").shell_syntax, "LD_PRELOAD=/lib/a.so");
  EXPECT_EQ(split_command("make\n./app").shell_syntax, "\n");
  EXPECT_FALSE(split_command("\napp \\\n -v\n").shell_syntax);
  EXPECT_THAT(split_command("app \\\n -v").words, ::testing::ElementsAre("app", "-v"));
}

TEST(JoinCommand, IsUndoneBySplitCommand) {
  const std::vector<std::string> words = {"app", "", "a b", "it's", "\"\\", "*", "$a", "1\n2"};
  EXPECT_EQ(split_command(join_command(words)).words, words);
  EXPECT_FALSE(split_command(join_command(words)).shell_syntax);
}

}  // namespace
}  // namespace m1pmu
