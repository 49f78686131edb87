#include "analysis/rule.h"

namespace m1pmu {

std::vector<float> apply_rule(const Rule& rule, std::span<const RuleInput> inputs,
                              std::size_t rows) {
  std::vector<float> values(rows);
  for (const RuleTerm& term : rule) {
    for (const auto [row, value] : inputs[term.input].by_row) {
      values[row] += term.coefficient * value;
    }
  }
  return values;
}

}  // namespace m1pmu
