#include "analysis/model/ballot.h"

#include <algorithm>

namespace m1pmu {

Ballot::Ballot(const std::vector<Trial>& trials, CoreConfig core)
    : trials_(trials), estimates_(trials.size()), misfits_(trials.size()) {
  for (const Trial& trial : trials) selectors_.push_back(selectors_in(trial, core.costs));
  adopt(std::move(core));
}

bool Ballot::misses(std::size_t index) const {
  return !std::ranges::all_of(trials_[index].readings, [&](const TestReading& reading) {
    return reading.agrees_with(estimates_[index]);
  });
}

Ballot::Voters Ballot::voters(const std::function<bool(std::size_t)>& wanted) const {
  Voters found;
  for (std::size_t index = 0; index < trials_.size(); ++index) {
    if (wanted(index)) found.push_back(index);
  }
  return found;
}

Ballot::Voters Ballot::voters(const Selector& selector) const {
  return voters([&](std::size_t index) {
    return std::ranges::any_of(selectors_[index],
                               [&](const Selector& each) { return selector.matches(each); });
  });
}

double Ballot::gain(const CoreConfig& other, const Voters& voters, double least) const {
  double most = 0;
  for (const std::size_t index : voters) most += misfits_[index];
  // Trials that the current core gets wrong come first. If the change does not fix them, the search
  // can stop early.
  for (const bool missed : {true, false}) {
    for (const std::size_t index : voters) {
      if (most <= least) return most;
      if ((misfits_[index] > 0) != missed) continue;
      most -= trials_[index].misfit(estimate_for(trials_[index], other));
    }
  }
  return most;
}

bool Ballot::rules_out(const CoreConfig& other, const Voters& voters) const {
  return std::ranges::any_of(voters, [&](std::size_t index) {
    const double changed = estimate_for(trials_[index], other);
    return std::ranges::any_of(trials_[index].readings, [&](const TestReading& reading) {
      return reading.agrees_with(estimates_[index]) && !reading.agrees_with(changed);
    });
  });
}

void Ballot::adopt(CoreConfig core, const Voters& affected) {
  core_ = std::move(core);
  for (const std::size_t index : affected) {
    estimates_[index] = estimate_for(trials_[index], core_);
    misfits_[index] = trials_[index].misfit(estimates_[index]);
  }
}

void Ballot::adopt(CoreConfig core) {
  adopt(std::move(core), voters([](std::size_t) { return true; }));
}

std::vector<UopClass> wholes_before_parts(const CostTable& costs) {
  std::vector<UopClass> classes(kUopClassCount);
  for (std::size_t index = 0; index < kUopClassCount; ++index) {
    classes[index] = static_cast<UopClass>(index);
  }
  std::ranges::stable_sort(classes, std::greater(), [&](UopClass each) {
    const ClassCost cost = costs.of({each});
    return cost.first.size() + cost.then.size();
  });
  return classes;
}

}  // namespace m1pmu
