// Estimates what a core would give for a test, without simulating it. A test is a short loop with
// no misses, so its time is set by its longest dependency chain, its busiest pipes or the core's
// width, whichever is slowest.
#pragma once

#include <span>
#include <vector>

#include "analysis/model/trials.h"
#include "model/config.h"

namespace m1pmu {

// What one repetition needs from a core. It does not depend on which pipes each group has, so many
// layouts of pipes can be tried against it.
struct Demand {
  double least = 0;  // cycles, even with unlimited pipes
  // Each group's index, and its cycles of work.
  std::vector<std::pair<std::uint8_t, double>> cycles;

  [[nodiscard]] double on(std::span<const PipeGroup> groups) const;
  bool operator<(const Demand& other) const {
    return std::tie(least, cycles) < std::tie(other.least, other.cycles);
  }
};

Demand demand_of(const Trial& trial, const CoreConfig& core);

inline double estimate_for(const Trial& trial, const CoreConfig& core) {
  return demand_of(trial, core).on(core.costs.groups);
}

// The cycles of a latency test's chain, and those that are left if its subject takes none.
struct ChainShares {
  double whole = 0;
  double helpers = 0;
};
// The subject is the first instruction with this operation. Nothing if there is none.
std::optional<ChainShares> chain_shares(const Trial& trial, Operation subject,
                                        const CoreConfig& core);

// The selectors by which the costs of a trial's code are looked up, each once.
std::vector<Selector> selectors_in(const Trial& trial, const CostTable& costs);

}  // namespace m1pmu
