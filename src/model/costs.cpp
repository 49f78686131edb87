#include "model/costs.h"

#include <algorithm>

namespace m1pmu {

ClassCost CostTable::of(const Selector& instruction) const {
  ClassCost cost;
  const auto take = [](auto& field, const auto& stated) {
    if (stated) field = *stated;
  };
  std::string_view group = kNoPipes;
  const auto end = rows.upper_bound(instruction);
  for (auto each = rows.lower_bound({instruction.uop_class}); each != end; ++each) {
    if (!each->first.matches(instruction)) continue;
    const CostRow& row = each->second;
    take(group, row.pipes);
    take(cost.uop.latency, row.latency);
    take(cost.uop.busy, row.busy);
    take(cost.uop.accumulator_lead, row.accumulator_lead);
    take(cost.issues, row.issues);
    take(cost.retired_uops, row.uops);
    take(cost.first, row.first);
    take(cost.then, row.then);
    take(cost.alone, row.alone);
    take(cost.ordering.interval, row.interval);
    take(cost.ordering.same_address_interval, row.same_address_interval);
    take(cost.fuses, row.fuses);
  }
  cost.ordering.same_address_interval =
      std::max(cost.ordering.same_address_interval, cost.ordering.interval);
  if (const auto found = std::ranges::find(groups, group, &PipeGroup::name);
      found != groups.end()) {
    cost.uop.pipes = found->pipes;
    cost.uop.group = found - groups.begin();
    cost.uop.unit = unit_of(found->pipes);
  }
  return cost;
}

UopCost Divider::cost(UopCost fastest, unsigned quotient_bits) const {
  const unsigned bits = std::min(quotient_bits, 64U);
  const unsigned slow_bits = bits - std::min(bits, free_bits);
  UopCost cost = fastest;
  cost.latency += (slow_bits + bits_per_cycle - 1) / bits_per_cycle;
  if (!pipelined) cost.busy = cost.latency;
  return cost;
}

}  // namespace m1pmu
