#include "analysis/rules/event_graph.h"

#include <algorithm>

#include "analysis/rates/agreement.h"

namespace m1pmu {

EventGraph::EventGraph(const RuleDataset& data)
    : data_(data), same_as_(data.rates().events().size()), used_by_(same_as_.size()) {
  const std::size_t rows = data.training_rows();
  for (std::size_t a = 0; a < same_as_.size(); ++a) {
    const std::span<const RateCell> column = data.rates().column(a);
    active_.push_back(std::ranges::any_of(column, &RateCell::active));
    for (std::size_t b = 0; b < a && active_[a]; ++b) {
      if (!active_[b]) continue;
      const std::span<const RateCell> other = data.rates().column(b);
      const bool same = compare_events(column, other).same_event();
      if (same) {
        same_as_[a].push_back(b);
        same_as_[b].push_back(a);
      }
      if (same || compare_events(column.first(rows), other.first(rows)).near_copy()) {
        used_by_[a].push_back(b);
        used_by_[b].push_back(a);
      }
    }
  }
}

std::vector<bool> EventGraph::usable_to_explain(std::size_t event) const {
  std::vector<bool> usable = active_;
  std::vector<std::size_t> pending = {event};
  while (!pending.empty()) {
    const std::size_t next = pending.back();
    pending.pop_back();
    if (!usable[next]) continue;
    usable[next] = false;
    pending.insert(pending.end(), used_by_[next].begin(), used_by_[next].end());
  }
  const std::span<const RateCell> target = data_.rates().column(event);
  for (std::size_t other = 0; other < usable.size(); ++other) {
    const std::span<const RateCell> column = data_.rates().column(other);
    bool matters = false;
    for (std::size_t row = 0; row < data_.training_rows() && usable[other]; ++row) {
      if (!target[row].measured()) continue;
      usable[other] = column[row].measured();
      matters = matters || column[row].value > tolerance_at(target[row].value);
    }
    usable[other] = usable[other] && matters;
  }
  return usable;
}

void EventGraph::add_relation(std::size_t event, const Rule& rule) {
  for (const RuleTerm& term : rule) {
    if (data_.is_event(term.input)) used_by_[term.input].push_back(event);
  }
}

}  // namespace m1pmu
