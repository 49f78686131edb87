#pragma once

#include <cstddef>
#include <vector>

#include "analysis/rule_evidence.h"

namespace m1pmu {

// Which events are alike, and which rest on which, so that no relation is circular. Events are
// indices into RateTable::events().
class Kinship {
 public:
  explicit Kinship(const RuleEvidence& evidence);

  // The events that no measurement tells from this one.
  const std::vector<std::size_t>& same_as(std::size_t event) const { return same_as_[event]; }
  // By event: those that lead back to `event` through relations and near copies, itself included.
  std::vector<bool> leading_to(std::size_t event) const;

  void add_relation(std::size_t event, std::size_t input) { used_by_[input].push_back(event); }

 private:
  std::vector<std::vector<std::size_t>> same_as_;
  std::vector<std::vector<std::size_t>> used_by_;  // near copies count as using each other
};

}  // namespace m1pmu
