#pragma once

#include <cstddef>
#include <vector>

#include "analysis/rules/dataset.h"

namespace m1pmu {

// Which events are twins, and which depend on which, so that no relation is circular or a mere
// copy. Events are indices into RateTable::events().
class EventGraph {
 public:
  explicit EventGraph(const RuleDataset& data);

  // The events that no measurement tells from this one.
  const std::vector<std::size_t>& same_as(std::size_t event) const { return same_as_[event]; }
  // For each event, whether a relation for `event` may use it. It must be measured wherever `event`
  // is, and must not depend on `event` through relations or near copies. It must also be active
  // somewhere, and somewhere exceed the tolerance of `event`: a smaller term could only push near
  // misses over the line.
  std::vector<bool> usable_to_explain(std::size_t event) const;

  void add_relation(std::size_t event, const Rule& rule);

 private:
  const RuleDataset& data_;
  std::vector<bool> active_;
  std::vector<std::vector<std::size_t>> same_as_;
  std::vector<std::vector<std::size_t>> used_by_;  // near copies count as using each other
};

}  // namespace m1pmu
