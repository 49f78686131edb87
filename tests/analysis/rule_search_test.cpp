#include "analysis/rule_search.h"

#include <gmock/gmock.h>

#include <limits>
#include <numeric>

namespace m1pmu {
namespace {

RuleInput class_of_rows(std::uint32_t first, std::uint32_t end, float complexity) {
  RuleInput input{.complexity = complexity};
  for (std::uint32_t row = first; row < end; ++row) input.by_row.push_back({row, 1});
  return input;
}

// The last two inputs differ only in rows that the search may not see.
Rule rule_with_odd_rows(float odd) {
  const std::vector<RuleInput> inputs = {class_of_rows(0, 30, 0), class_of_rows(20, 30, 0.01F),
                                         class_of_rows(20, 25, 0.02F)};
  std::vector<float> target(20, 1);
  target.resize(25, odd);
  target.resize(30, std::numeric_limits<float>::quiet_NaN());
  std::vector<std::size_t> groups(target.size());
  std::iota(groups.begin(), groups.end(), 0);
  return search_rule({inputs, {true, true, true}, target, groups, groups}).rule;
}

TEST(RuleSearch, ExtendsAnAdditionToTheBroadClassButNotAnException) {
  using testing::UnorderedElementsAre;
  EXPECT_THAT(rule_with_odd_rows(2), UnorderedElementsAre(RuleTerm{0, 1}, RuleTerm{1, 1}));
  EXPECT_THAT(rule_with_odd_rows(0), UnorderedElementsAre(RuleTerm{0, 1}, RuleTerm{2, -1}));
}

}  // namespace
}  // namespace m1pmu
