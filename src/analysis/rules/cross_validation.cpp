#include "analysis/rules/cross_validation.h"

#include <algorithm>
#include <future>
#include <numeric>

#include "analysis/rules/rule_search.h"
#include "isa/instruction.h"

namespace m1pmu {
namespace {

constexpr std::size_t kFolds = 5;

// Mnemonics are dealt to the folds in turn, sorted first by whether they raise the event and then
// by class. That spreads a rare event's mnemonics, and those of a small class, over the folds.
std::vector<std::size_t> folds_by_mnemonic(const RuleDataset& data, std::span<const float> target) {
  std::vector<std::pair<bool, Operation>> ranks(data.mnemonic_count(), {true, {}});
  for (std::size_t row = 0; row < target.size(); ++row) {
    auto& [idle, operation] = ranks[data.mnemonic_of(row)];
    idle = idle && !(target[row] >= kActiveRate);
    const std::vector<std::uint32_t>& code = data.rates().rows()[row].measurement->code;
    if (!code.empty()) operation = std::max(operation, decode(code.front()).operation);
  }
  std::vector<std::size_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return ranks[a] < ranks[b]; });
  std::vector<std::size_t> folds(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) folds[order[place]] = place % kFolds;
  return folds;
}

}  // namespace

std::vector<float> held_out_predictions(const RuleDataset& data, std::span<const float> target,
                                        const std::vector<bool>& usable_events) {
  const std::vector<std::size_t> folds = folds_by_mnemonic(data, target);
  const auto fold_of = [&](std::size_t row) { return folds[data.mnemonic_of(row)]; };
  const auto search_without = [&](std::size_t fold) {
    std::vector<float> seen(target.begin(), target.end());
    for (std::size_t row = 0; row < seen.size(); ++row) {
      if (fold_of(row) == fold) seen[row] = kUnknownRate;
    }
    return search_rule(data, seen, usable_events);
  };
  std::vector<std::shared_future<Rule>> rules;
  rules.reserve(kFolds);
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    rules.emplace_back(std::async(search_without, fold));
  }
  std::vector<float> predictions(target.size());
  for (std::size_t row = 0; row < target.size(); ++row) {
    predictions[row] = data.predict(rules[fold_of(row)].get(), row);
  }
  return predictions;
}

}  // namespace m1pmu
