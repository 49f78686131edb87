#include "analysis/rule_trial.h"

#include <algorithm>
#include <future>
#include <limits>
#include <numeric>

#include "isa/instruction.h"

namespace m1pmu {
namespace {

constexpr std::size_t kFolds = 10;
constexpr float kHidden = std::numeric_limits<float>::quiet_NaN();
// Features that are this good need no help from other events, unless they make a long rule.
constexpr double kAmpleTrust = 0.99;
constexpr double kFairTrust = 0.975;
constexpr double kFairTrustOfExactRule = 0.95;  // one that fits amply
constexpr std::size_t kLongRule = 9;

bool is_plain_total(const Rule& rule, const RuleEvidence& evidence) {
  return std::all_of(rule.begin(), rule.end(), [&](const RuleTerm& term) {
    return evidence.is_event(term.input) && term.coefficient == 1;
  });
}

bool is_fair(const RuleFit& features) {
  return features.trust >= (features.fit >= kAmpleTrust ? kFairTrustOfExactRule : kFairTrust);
}

bool needs_no_event(const RuleFit& features) {
  return is_fair(features) && features.fit >= kAmpleTrust && features.rule.size() <= kLongRule;
}

// Whether the relation keeps all that the features say of instructions in general.
bool completes(const RuleFit& relation, const RuleFit& features) {
  return !features.general.empty() &&
         std::all_of(features.general.begin(), features.general.end(), [&](const RuleTerm& term) {
           return std::count(relation.rule.begin(), relation.rule.end(), term) > 0;
         });
}

bool is_better(const RuleFit& relation, const RuleFit& features, const RuleEvidence& evidence) {
  if (std::none_of(relation.rule.begin(), relation.rule.end(),
                   [&](RuleTerm term) { return evidence.is_event(term.input); })) {
    return false;
  }
  if (is_fair(features)) {
    const bool shorter =
        features.rule.size() > kLongRule && is_plain_total(relation.rule, evidence);
    const bool closer = features.fit < kAmpleTrust && completes(relation, features);
    return relation.trust >= kAmpleTrust && (shorter || closer);
  }
  if (relation.trust != features.trust) return relation.trust > features.trust;
  // A feature that serves one mnemonic says nothing of the next. An event in its place may.
  return relation.fit >= features.fit && completes(relation, features);
}

}  // namespace

RuleTrial::RuleTrial(const RuleEvidence& evidence, std::vector<float> target,
                     const std::vector<bool>& usable)
    : evidence_(&evidence), target_(std::move(target)) {
  for (std::size_t input = 0; input < evidence.inputs().size(); ++input) {
    const bool is_event = evidence.is_event(input);
    features_.push_back(!is_event);
    for_relations_.push_back(is_event ? usable[input] : evidence.is_plain(input));
  }
}

ChosenRule RuleTrial::choose(const std::vector<float>& target) const {
  RuleProblem problem{evidence_->inputs(), features_, target, evidence_->mnemonics(),
                      evidence_->likeness()};
  for (std::size_t row = 0; row < target.size(); ++row) {
    if (!evidence_->has_features(row)) problem.target[row] = kHidden;
  }
  const RuleFit features = search_rule(problem);
  if (needs_no_event(features)) return {RuleKind::Features, features, features.rule};

  std::vector<bool> usable = for_relations_;
  for (const RuleTerm& term : features.general) usable[term.input] = true;
  const RuleFit relation = search_rule(
      {evidence_->inputs(), usable, target, evidence_->mnemonics(), {}, features.general});
  return is_better(relation, features, *evidence_)
             ? ChosenRule{RuleKind::Relation, relation, features.rule}
             : ChosenRule{RuleKind::Features, features, features.rule};
}

// Mnemonics are dealt out to the folds in turn: those that raise the event first, and class by
// class. So neither a rare event nor a small class has all its mnemonics in one fold.
std::vector<std::size_t> RuleTrial::folds_by_mnemonic() const {
  std::vector<std::pair<bool, Operation>> ranks(evidence_->mnemonic_count(), {true, {}});
  for (std::size_t row = 0; row < target_.size(); ++row) {
    auto& [idle, operation] = ranks[evidence_->mnemonics()[row]];
    idle = idle && !(target_[row] >= kActiveRate);
    const std::vector<std::uint32_t>& code = evidence_->rates().rows()[row].measurement->code;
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

std::vector<float> RuleTrial::held_out_predictions(RuleKind kind) const {
  const std::vector<std::size_t> folds = folds_by_mnemonic();
  const auto fold_of = [&](std::size_t row) { return folds[evidence_->mnemonics()[row]]; };
  std::vector<std::future<ChosenRule>> searches;
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    std::vector<float> target = target_;
    for (std::size_t row = 0; row < target.size(); ++row) {
      if (fold_of(row) == fold) target[row] = kHidden;
    }
    searches.push_back(std::async([this, seen = std::move(target)] { return choose(seen); }));
  }

  std::vector<float> as_chosen(target_.size(), kHidden);
  std::vector<float> by_features = as_chosen;
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    const ChosenRule chosen = searches[fold].get();
    const auto rows = target_.size();
    const std::vector<float> chosen_values =
        apply_rule(chosen.found.rule, evidence_->inputs(), rows);
    const std::vector<float> feature_values =
        apply_rule(chosen.of_features, evidence_->inputs(), rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (fold_of(row) != fold || std::isnan(target_[row])) continue;
      if (kind == RuleKind::Features && !evidence_->has_features(row)) continue;
      as_chosen[row] = chosen_values[row];
      by_features[row] = feature_values[row];
    }
  }
  // A rule of features takes no credit from folds that chose a relation.
  const bool flattered =
      kind == RuleKind::Features && accuracy_of(by_features) < accuracy_of(as_chosen);
  return flattered ? by_features : as_chosen;
}

double RuleTrial::accuracy_of(const std::vector<float>& predictions) const {
  RuleScore score;
  for (std::size_t row = 0; row < target_.size(); ++row) {
    if (!std::isnan(predictions[row])) score.add(judge_prediction(target_[row], predictions[row]));
  }
  return score.accuracy();
}

}  // namespace m1pmu
