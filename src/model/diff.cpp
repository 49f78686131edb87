#include "model/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/text.h"
#include "model/figures.h"

namespace m1pmu {
namespace {

// One of the two models.
class ComparedModel {
 public:
  explicit ComparedModel(const CoreModel& model) : model_(model), costs_(config_of(model).costs) {}

  [[nodiscard]] FigureSide side(const std::string& subject, const std::string& key) const {
    const Figure* figure = deciding_figure(model_, subject, key);
    if (figure == nullptr) return {default_value(subject, key)};
    if (key != "pipes" || figure->value == kNoPipes) return {figure->value, figure};
    return {pipes_text(pipes_of(subject)), model_.find("pipes", figure->value)};
  }

  [[nodiscard]] PipeMask pipes_of(const std::string& subject) const {
    return costs_.of(parse_selector(subject).value()).uop.pipes;
  }

 private:
  const CoreModel& model_;
  CostTable costs_;
};

// A class's pipes in the first model and in the second.
using PipePair = std::pair<PipeMask, PipeMask>;

bool have_same_shape(PipePair pipes) {
  return std::popcount(pipes.first) == std::popcount(pipes.second) &&
         (pipes.first == 0 || unit_of(pipes.first) == unit_of(pipes.second));
}

// Finds the pairs that are the same pipes under different numbers: each has the same size, and the
// same overlap with the others, in both models. If two pairs contradict each other, the one that
// more classes use is kept.
std::set<PipePair> renumbered_pipes(const std::multiset<PipePair>& classes) {
  std::vector<PipePair> pairs(classes.begin(), classes.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  std::ranges::stable_sort(pairs, std::greater(), [&](PipePair one) { return classes.count(one); });
  std::set<PipePair> same;
  for (const PipePair& pair : pairs) {
    const auto overlaps_equally = [&](PipePair other) {
      return std::popcount(pair.first & other.first) == std::popcount(pair.second & other.second);
    };
    if (have_same_shape(pair) && std::ranges::all_of(same, overlaps_equally)) same.insert(pair);
  }
  return same;
}

}  // namespace

ModelDiff diff_models(const CoreModel& a, const CoreModel& b) {
  const ComparedModel first(a);
  const ComparedModel second(b);
  std::set<std::tuple<std::optional<Selector>, std::string, std::string>> names;
  for (const CoreModel* model : {&a, &b}) {
    for (const Figure& figure : model->figures) {
      if (figure.subject == "pipes") continue;
      names.emplace(parse_selector(figure.subject), figure.subject, figure.key);
    }
  }
  std::multiset<PipePair> pipes;
  for (const auto& [selector, subject, key] : names) {
    if (key == "pipes") pipes.emplace(first.pipes_of(subject), second.pipes_of(subject));
  }
  const std::set<PipePair> same_pipes = renumbered_pipes(pipes);

  ModelDiff diff{.compared = names.size()};
  for (const auto& [selector, subject, key] : names) {
    FigureDifference figure{fmt::format("{}.{}", subject, key), first.side(subject, key),
                            second.side(subject, key)};
    const bool same =
        key == "pipes" ? same_pipes.contains({first.pipes_of(subject), second.pipes_of(subject)})
        : key == "fuses"
            ? std::ranges::is_permutation(split(figure.a.value, ','), split(figure.b.value, ','))
            : figure.a.value == figure.b.value;
    (same ? diff.agreements : diff.differences).push_back(std::move(figure));
  }
  return diff;
}

}  // namespace m1pmu
