#include "snippet/functions/function_list.h"

#include <gmock/gmock.h>

namespace m1pmu {
namespace {

TEST(FunctionList, ACommaInACppNameDoesNotEndIt) {
  EXPECT_THAT(split_function_list("a, b<int, x<2>>,c(long const*, long),v::operator<,operator,,d"),
              testing::ElementsAre("a", "b<int, x<2>>", "c(long const*, long)", "v::operator<",
                                   "operator,", "d"));
  EXPECT_ANY_THROW(split_function_list("a,,b"));
}

}  // namespace
}  // namespace m1pmu
