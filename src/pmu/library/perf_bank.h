#pragma once

#include <optional>
#include <vector>

#include "host/perf_event.h"
#include "pmu/library/bank.h"

namespace m1pmu {

// One group of perf events.
class PerfBank : public CounterBank {
 public:
  void add_counts(std::span<std::uint64_t> totals) override;
  // An event's count since start(). Nothing if add_counts() is going to throw.
  std::optional<std::uint64_t> so_far(std::size_t event);

 protected:
  PerfGroup group_{{}};
  std::vector<std::size_t> places_;  // the index of each event in the group
  PerfReading before_;
  PerfReading after_;
};

// The kernel's software events. They need no counter, so they stay enabled, and a region's count is
// the difference of two reads. That is cheaper than enabling and disabling them.
class SoftwareBank final : public PerfBank {
 public:
  void choose(const std::vector<Countable>& events) override;
  void prepare() override;
  void start() override { intact_ = group_.read_into(before_); }
  void stop() override { intact_ = group_.read_into(after_) && intact_; }
  void add_counts(std::span<std::uint64_t> totals) override;

 private:
  bool intact_ = false;
};

// The PMU's events, through perf. They hold their counters only during a region, so several meters
// can take turns.
class HardwarePerfBank final : public PerfBank {
 public:
  // It must not outlive the table.
  HardwarePerfBank(const EventTable& table, PerfPmu pmu) : table_(table), pmu_(std::move(pmu)) {}

  void choose(const std::vector<Countable>& events) override;
  void prepare() override;
  void start() override;
  void stop() override;
  void add_counts(std::span<std::uint64_t> totals) override;

 private:
  const EventTable& table_;
  PerfPmu pmu_;
  bool after_is_current_ = false;  // the group has not run since it was read
};

// The group that counts `events` on that PMU, in the order in which to open it. Throws Access if
// they do not fit Apple's counters.
std::vector<PerfEvent> perf_group_for(const std::vector<Countable>& events, const EventTable& table,
                                      const PerfPmu& pmu);

// Throws Access unless a group of that PMU counted for all of the time that it was enabled.
void require_whole_region(const std::optional<PerfReading>& region, const PerfPmu& pmu);

}  // namespace m1pmu
