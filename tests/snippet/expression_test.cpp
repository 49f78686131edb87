#include "snippet/source/expression.h"

#include <gmock/gmock.h>

#include "snippet/source/range.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Expression, HasUnitsSymbolsAndPrecedence) {
  const Symbols symbols = {{"PAGE", 16384}, {"N", 3}};
  EXPECT_EQ(evaluate("64KiB", symbols), 65536);
  EXPECT_EQ(evaluate("2 MIB", symbols), 2 << 20);
  EXPECT_EQ(evaluate("N*(page + 64)", symbols), 3 * 16448);
  EXPECT_EQ(evaluate("1 + 2*3 - 8/N % 2", symbols), 7);
  EXPECT_EQ(evaluate("1 << N + 1", symbols), 16);
  EXPECT_EQ(evaluate("-0x1b", symbols), -27);
  EXPECT_EQ(evaluate("+8", symbols), 8);
}

TEST(Expression, SaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"1/0", "divides by zero"},
      {"M", "not a parameter"},
      {"(1", "')' is missing"},
      {"4 apples", "no unit"},
      {"1.5MiB", "whole numbers"},
      {"1<<62<<2", "64 bits"},
      {"", "is missing"},
      {"99999999999GiB", "64 bits"},
      {std::string(9999, '('), "nested"}};
  for (const auto& each : cases) {
    EXPECT_THAT(failure_of([&] { evaluate(each.first, {}); }).message, HasSubstr(each.second));
  }
}

TEST(Range, EndsOnItsHighEnd) {
  EXPECT_THAT(expand_range("1:10:4", {}), ElementsAre(1, 5, 9, 10));
  EXPECT_THAT(expand_range("1KiB:8KiB:x2", {}), ElementsAre(1024, 2048, 4096, 8192));
  EXPECT_THAT(expand_range("1:4:x1.1", {}), ElementsAre(1, 2, 3, 4));
}

TEST(Range, EmptyReversedAndEnormousOnesAreRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"5:5:1", "empty"},        {"9:1:1", "reversed"},     {"1:9:0", "never grows"},
      {"0:9:x2", "never grows"}, {"1:9:x1", "never grows"}, {"1:1GiB:1", "more than"},
      {"7", "LO:HI:STEP"}};
  for (const auto& each : cases) {
    EXPECT_THAT(failure_of([&] { expand_range(each.first, {}); }).message, HasSubstr(each.second));
  }
}

}  // namespace
}  // namespace m1pmu
