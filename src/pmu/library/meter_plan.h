#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/metric_values.h"
#include "pmu/library/bank.h"

namespace m1pmu {

// What one bank counted, or why it has no counts.
struct BankCounts {
  std::vector<std::uint64_t> totals;
  std::optional<Failure> failure;
};

struct MeterCounts {
  BankCounts software;
  BankCounts hardware;
};

// An event or a metric of a meter.
struct MeterEntry {
  std::string name;
  std::optional<Countable> event;  // with neither of these two, the name means nothing
  std::shared_ptr<const MetricDefinition> metric;
  std::optional<Failure> refusal;  // why it is never counted; of kind Usage if the list is at fault
  std::size_t place = 0;           // an event's, in its bank
  bool listed = false;             // and not only counted beside what was

  bool is_software() const { return event && event->kind == Countable::Kind::Software; }
};

// The core whose events a meter counts.
struct MeterTarget {
  std::shared_ptr<const EventTable> table;
  PerfPmu pmu;
  bool apple_cpu = false;
  std::optional<CoreType> core;
  std::string advice;  // follows the reason why the machine cannot count a hardware event
};

// What the names of a list mean, and which of them are counted. A region runs once, so the counters
// go to the events in the order listed, and an event that finds none is refused alone.
class MeterPlan {
 public:
  // Has the banks choose their events. `hardware` is null if the list needs no counter, and
  // otherwise also counts cycles and instructions. A wrong name becomes an entry with a refusal.
  MeterPlan(std::string_view list, MeterTarget target, CounterBank& software,
            CounterBank* hardware);

  const MeterTarget& target() const { return target_; }
  const std::vector<MeterEntry>& entries() const { return entries_; }
  // The indexes of the entries that were listed, in that order.
  const std::vector<std::size_t>& listed() const { return listed_; }
  // With totals of 0.
  MeterCounts no_counts() const;

  // By any spelling. Throws Usage if the meter has no such entry.
  const MeterEntry& find(std::string_view name) const;

  // Why `counts` lacks the event, or one of the metric's events.
  std::optional<Failure> failure_of(const MeterEntry& entry, const MeterCounts& counts) const;
  // Each throws why there is none. Only an event has a count.
  std::uint64_t count_of(const MeterEntry& entry, const MeterCounts& counts) const;
  double value_of(const MeterEntry& entry, const MeterCounts& counts) const;

 private:
  class Builder;

  const MeterEntry* find_event(const Countable& event) const;
  Countable event_named(std::string_view name) const;

  MeterTarget target_;
  CountableNames names_;
  std::vector<MeterEntry> entries_;
  std::vector<std::size_t> listed_;
  std::vector<Countable> software_events_;
  std::vector<Countable> hardware_events_;
  std::optional<CoreSlots> slots_;
};

// Whether the list names anything but the kernel's own events.
bool needs_counters(std::string_view list);

}  // namespace m1pmu
