#pragma once

#include <functional>
#include <vector>

#include "analysis/model/estimate.h"

namespace m1pmu {

// A core that is being fitted, with the trials that judge it. Each reading votes against a core
// whose estimate disagrees with it, and a change is good if it lowers the votes against.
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
  // The trials that have a uop which the selector matches.
  [[nodiscard]] Voters voters(const Selector& selector) const;

  // The votes against the current core, less those against `other`. To save time it returns early,
  // with a value of `least` or below, once the gain cannot exceed `least`.
  [[nodiscard]] double gain(const CoreConfig& other, const Voters& voters, double least) const;
  // Whether some reading agrees with the current core and disagrees with `other`.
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

// Every class of uop, in the order in which to fit them. Classes that crack into several steps,
// such as a conversion that also moves between register files, come before the classes of those
// steps. Otherwise a step's class would be changed to suit the many forms that contain it, against
// the few forms that measure it directly.
std::vector<UopClass> wholes_before_parts(const CostTable& costs);

}  // namespace m1pmu
