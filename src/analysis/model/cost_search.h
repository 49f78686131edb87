// Fits the latency, uops and pipes of each class of instruction, and the few figures of the whole
// core that an instruction table shows.
#pragma once

#include <array>
#include <string_view>

#include "analysis/model/ballot.h"

namespace m1pmu {

// One numeric field of a CostRow, with the kind of trial that measures it and its allowed range.
struct CostKey {
  std::string_view name;
  std::optional<unsigned> CostRow::*field;
  TrialKind shown_by;
  unsigned least;
  unsigned most;

  // The field's value for a selector, from the last matching row that sets it.
  [[nodiscard]] unsigned value(const CostTable& costs, const Selector& selector) const;
};

std::span<const CostKey> fitted_cost_keys();

// Fits the mapper's width to the throughput of nops, or else of other code that needs no pipe.
void fit_width(Ballot& ballot);
// Fits the divider to the latencies and throughputs of divisions with quotients of several sizes.
void fit_divider(Ballot& ballot);
// Fits CoreConfig::pointer_lead to chains of loads, each of which gives the next one's address.
void fit_pointer_lead(Ballot& ballot);
// Fits the penalty of a failed atomic to the tests of store-exclusives, which always fail.
void fit_failure_penalty(Ballot& ballot);

// A first fit of the latencies. A helper instruction that closes a chain is fitted before the
// instructions whose chains it closes.
void fit_plain_latencies(Ballot& ballot);
// For each class, makes the change that gains the most votes, and repeats until none gains.
void fit_classes(Ballot& ballot);

// Whether a core can run such an instruction by renaming alone.
bool can_be_removed(UopClass uop_class);

}  // namespace m1pmu
