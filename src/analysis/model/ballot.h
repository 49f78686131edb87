#pragma once

#include <functional>
#include <vector>

#include "analysis/model/estimate.h"

namespace m1pmu {

// A core that is being fitted, and how its trials would vote on a change to it.
class Ballot {
 public:
  using Voters = std::vector<std::size_t>;  // indexes of trials
  using Edit = std::function<void(CoreConfig&)>;

  Ballot(const std::vector<Trial>& trials, CoreConfig core);

  [[nodiscard]] const CoreConfig& core() const { return core_; }
  [[nodiscard]] const Trial& trial(std::size_t index) const { return trials_[index]; }
  [[nodiscard]] const std::vector<Selector>& selectors(std::size_t index) const {
    return selectors_[index];
  }
  [[nodiscard]] double estimate_of(std::size_t index) const { return estimates_[index]; }
  [[nodiscard]] double misfit(std::size_t index) const { return misfits_[index]; }
  // Whether the core disagrees with any of a trial's readings.
  [[nodiscard]] bool misses(std::size_t index) const;

  [[nodiscard]] Voters voters(const std::function<bool(std::size_t)>& wanted) const;
  // The trials with a uop that this matches.
  [[nodiscard]] Voters voters(const Selector& selector) const;

  // The votes that another core wins, less those that it loses. It gives up at `least` or below.
  [[nodiscard]] double gain(const CoreConfig& other, const Voters& voters, double least) const;
  // Whether some reading that the core reproduces rules the other one out.
  [[nodiscard]] bool rules_out(const CoreConfig& other, const Voters& voters) const;

  // `affected` must have every trial whose estimate can change.
  void adopt(CoreConfig core, const Voters& affected);
  void adopt(CoreConfig core);

 private:
  const std::vector<Trial>& trials_;
  CoreConfig core_;
  std::vector<std::vector<Selector>> selectors_;
  std::vector<double> estimates_;
  std::vector<double> misfits_;
};

// Every class, those with most steps first. If a step's class were changed before them, their many
// forms could outvote its own few.
std::vector<UopClass> wholes_before_parts(const CostTable& costs);

}  // namespace m1pmu
