#pragma once

#include <map>
#include <optional>
#include <vector>

#include "chip/planner.h"
#include "pmu/driver.h"
#include "pmu/lease.h"
#include "pmu/library/bank.h"
#include "pmu/survey.h"

namespace m1pmu {

// How long a meter has its lease, and so how long its thread is pinned.
enum class LeaseTenure {
  Life,    // SIGILL is handled all that time, and the caller opens and closes the window inline
  Region,  // SIGILL is handled only within the bank's own functions
};

// Apple's counters, through the module.
class ModuleBank final : public CounterBank {
 public:
  // Leases one of `cpus`, which are of one type, to try its counters. Throws Access.
  ModuleBank(const Chip& chip, std::vector<int> cpus, LeaseTenure tenure);
  ModuleBank(const ModuleBank&) = delete;
  ModuleBank& operator=(const ModuleBank&) = delete;
  ~ModuleBank() override { release(); }

  void choose(const std::vector<Countable>& events) override;
  void prepare() override;
  void start() override;
  void stop() override;
  void add_counts(std::span<std::uint64_t> totals) override;

  // For LeaseTenure::Life.
  const Lease& lease() const { return *lease_; }
  std::uint64_t running_pmcr0() const { return running_pmcr0_; }
  Counter counter_of(std::size_t event) const { return placements_[event].counter; }

 private:
  void acquire();
  void release();
  const PmuSurvey& survey_of_leased_cpu();

  const Chip& chip_;
  std::vector<int> cpus_;
  LeaseTenure tenure_;
  std::optional<Lease> lease_;
  std::map<int, PmuSurvey> surveys_;  // by CPU
  PmuSurvey first_survey_;            // by which the events are placed
  std::optional<PmuDriver> driver_;
  std::uint64_t running_pmcr0_ = 0;
  Pass placements_;  // in the order chosen
};

// Where each event goes, in their order. Throws Usage unless the working counters take them all.
Pass place_on_counters(const std::vector<Countable>& events, CounterMask working);

}  // namespace m1pmu
