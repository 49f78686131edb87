#include "analysis/rules/exceptions.h"

#include <algorithm>
#include <optional>
#include <set>

namespace m1pmu {
namespace {

// Finds the class of instruction that best describes the wrong rows which are still `unsorted`: it
// covers many of them, and few rows that are right. The rule must be wrong in at least half of the
// class's rows.
std::optional<std::size_t> best_class(const RuleDataset& data, const std::vector<bool>& wrong,
                                      const std::vector<bool>& unsorted) {
  std::optional<std::size_t> best;
  float best_merit = 0;
  for (std::size_t input = 0; input < data.inputs().size(); ++input) {
    if (!data.is_class(input)) continue;
    const RuleInput& candidate = data.inputs()[input];
    float missed = 0;
    float covered = 0;
    for (const SparseValue& cell : candidate.by_row) {
      missed += wrong[cell.index] ? 1.0F : 0.0F;
      covered += unsorted[cell.index] ? 1.0F : 0.0F;
    }
    const float precision = missed / static_cast<float>(candidate.by_row.size());
    const float merit = covered * precision * precision / (1 + candidate.complexity);
    if (2 * precision < 1 || merit <= best_merit) continue;
    best = input;
    best_merit = merit;
  }
  return best;
}

RuleException exception_for(std::string name, const std::vector<std::size_t>& rows,
                            const RuleDataset& data) {
  std::set<std::string> mnemonics;
  for (const std::size_t row : rows) mnemonics.insert(data.mnemonic_name_of(row));
  return {std::move(name), {mnemonics.begin(), mnemonics.end()}, rows.size()};
}

}  // namespace

std::vector<RuleException> classify_exceptions(const RuleDataset& data,
                                               const std::vector<std::size_t>& wrong_rows) {
  std::vector<bool> wrong(data.training_rows());
  for (const std::size_t row : wrong_rows) wrong[row] = true;
  std::vector<bool> unsorted = wrong;
  std::vector<RuleException> exceptions;
  while (const std::optional<std::size_t> input = best_class(data, wrong, unsorted)) {
    std::vector<std::size_t> rows;
    for (const SparseValue& cell : data.inputs()[*input].by_row) {
      if (unsorted[cell.index]) rows.push_back(cell.index);
      unsorted[cell.index] = false;
    }
    exceptions.push_back(exception_for(data.describe(*input), rows, data));
  }
  std::ranges::stable_sort(exceptions, std::greater(), &RuleException::wrong);

  std::vector<std::size_t> rest = wrong_rows;
  std::erase_if(rest, [&](std::size_t row) { return !unsorted[row]; });
  if (!rest.empty()) exceptions.push_back(exception_for("other code", rest, data));
  return exceptions;
}

}  // namespace m1pmu
