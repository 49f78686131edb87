// What a core would give for a test, without running it. A test is a short loop with no misses, so
// it takes as long as the worst of its chains, its pipes and the core's width.
#pragma once

#include <span>
#include <vector>

#include "analysis/model/trials.h"
#include "model/config.h"

namespace m1pmu {

// What one repetition asks of a core, whichever pipes its groups have.
struct Demand {
  double least = 0;                                     // however many pipes there are
  std::vector<std::pair<std::uint8_t, double>> cycles;  // of work for each group, by its index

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
