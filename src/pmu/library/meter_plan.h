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
  std::optional<Countable> event;  // if neither this nor `metric` is set, the name is unknown
  std::shared_ptr<const MetricDefinition> metric;
  // Why it can never be counted. The kind is Usage if the mistake is in the list.
  std::optional<Failure> refusal;
  std::size_t place = 0;  // an event's index in its bank
  bool listed = false;    // the user listed it, and it was not just added for others

  bool is_software() const { return event && event->kind == Countable::Kind::Software; }
};

// The core whose events a meter counts.
struct MeterTarget {
  std::shared_ptr<const EventTable> table;
  PerfPmu pmu;
  bool apple_cpu = false;
  std::optional<CoreType> core;
  std::string advice;  // is appended to the reason why a hardware event cannot be counted
};

// What the names of a list mean, and which of them are counted. A region runs only once, so there
// is one pass. Cycles and instructions get their counters first, and then the events in the order
// listed. An event that finds no counter is refused without affecting the others, and a metric gets
// all its events or none.
class MeterPlan {
 public:
  // Gives the banks their events. `hardware` is null if the list needs no counter, and otherwise it
  // also counts cycles and instructions. A wrong name becomes an entry with a refusal.
  MeterPlan(std::string_view list, MeterTarget target, CounterBank& software,
            CounterBank* hardware);

  const MeterTarget& target() const { return target_; }
  const std::vector<MeterEntry>& entries() const { return entries_; }
  // The indexes of the entries that were listed, in that order.
  const std::vector<std::size_t>& listed() const { return listed_; }
  // Counts of the right sizes, with every total 0.
  MeterCounts no_counts() const;

  // Finds an entry by any of its spellings. Throws Usage if the meter has no such entry.
  const MeterEntry& find(std::string_view name) const;

  // Why `counts` lacks the event, or one of the metric's events.
  std::optional<Failure> failure_of(const MeterEntry& entry, const MeterCounts& counts) const;
  // These throw the reason if there is no value. count_of() takes only events, and value_of()
  // metrics too.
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

// Whether the list names anything but the kernel's software events.
bool needs_counters(std::string_view list);

}  // namespace m1pmu
