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

// How long a meter holds its lease, and so how long its thread is pinned.
enum class LeaseTenure {
  // For the meter's whole life. SIGILL is handled all that time, and the caller starts and stops
  // the counters inline.
  Life,
  // For each region. SIGILL is handled only within the bank's own functions.
  Region,
};

// Apple's counters, through the module.
class ModuleBank final : public CounterBank {
 public:
  // Leases one of `cpus`, which must be of one type, to find its working counters. Throws Access.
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
  PmuSurvey first_survey_;            // the one by which events are placed on counters
  std::optional<PmuDriver> driver_;
  std::uint64_t running_pmcr0_ = 0;
  Pass placements_;  // in the order chosen
};

// The counter of each event, in the events' order. Throws Usage unless they all fit on the working
// counters.
Pass place_on_counters(const std::vector<Countable>& events, CounterMask working);

}  // namespace m1pmu
