// The figures of classes, and the few of the whole core that the table shows.
#pragma once

#include <array>
#include <string_view>

#include "analysis/model/ballot.h"

namespace m1pmu {

// A number in a row of costs.
struct CostKey {
  std::string_view name;
  std::optional<unsigned> CostRow::*field;
  TrialKind shown_by;
  unsigned least;
  unsigned most;

  // As the model has it for a selector, whichever row it comes from.
  [[nodiscard]] unsigned value(const CostTable& costs, const Selector& selector) const;
};

std::span<const CostKey> fitted_cost_keys();

// From nops, or else from whatever else the width limits.
void fit_width(Ballot& ballot);
// From the latencies and throughputs of divisions with quotients of several sizes.
void fit_divider(Ballot& ballot);
// From loads that feed each other.
void fit_pointer_lead(Ballot& ballot);
// From store-exclusives, all of which fail.
void fit_failure_penalty(Ballot& ballot);

// A first fit of the latencies, in an order that puts a chain's helpers before what they help.
void fit_plain_latencies(Ballot& ballot);
// Makes each change to a class that its forms vote for, until there is none.
void fit_classes(Ballot& ballot);

// Whether a core can run such an instruction by renaming alone.
bool can_be_removed(UopClass uop_class);

}  // namespace m1pmu
