#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "chip/metrics.h"
#include "recording/recording.h"

namespace m1pmu {

inline constexpr std::array<std::string_view, 4> kShareNames = {"useful", "delivery", "processing",
                                                                "discarded"};

struct MetricValue {
  std::shared_ptr<const MetricDefinition> metric;
  // Nothing if events are missing, if it is a share of nothing, as of the loads of an `add`, or if
  // no core can give it.
  std::optional<double> value;
  std::vector<std::string> missing;  // its events that were not counted
  bool scaled = false;               // one of its counts is another tool's estimate
  bool from_mapped_uops = false;     // it is of a unit, and includes uops that took no pipe
};

// An event to count next.
struct Lead {
  std::string_view event;
  std::string_view look_for;
};

// What limits some code.
struct Bottleneck {
  std::string_view share;             // one of kShareNames
  std::optional<ExecutionUnit> unit;  // whose pipes are full
  std::string sentence;
  std::vector<Lead> look_at;
};

// The metrics of one piece of code.
struct MetricReport {
  std::vector<MetricValue> values;
  bool topdown = false;  // the four shares were asked for, though the chip may have no formula
  std::optional<Bottleneck> bottleneck;  // only if all four have values
  std::vector<std::string> notes;        // why a figure is not there, or why to doubt it

  // Null if it was not asked for, or the chip has no such metric.
  const MetricValue* find(std::string_view name) const;
  std::optional<double> value(std::string_view name) const;
};

// Works out metrics from the counts of one core. It may not outlive the table.
class MetricEvaluator {
 public:
  struct Count {
    double value = 0;
    bool scaled = false;
  };
  // The count of an event, by its name in a metric's formula; nothing if it was not counted.
  using Lookup = std::function<std::optional<Count>(const std::string&, const MetricDefinition&)>;

  // `names` are of metrics or groups; `core` is as Source::core.
  MetricEvaluator(const EventTable& table, std::string_view core,
                  const std::vector<std::string>& names)
      : MetricEvaluator(table, Source{.core = std::string(core)}, names) {}
  // The same, with the width and pipes of the model where the counts were predicted by one.
  MetricEvaluator(const EventTable& table, const Source& source,
                  const std::vector<std::string>& names);

  const std::vector<std::shared_ptr<const MetricDefinition>>& metrics() const { return metrics_; }
  // Whether a formula has the event.
  bool uses(const Event& event) const {
    return std::ranges::any_of(
        events_, [&](const auto& named) { return named.second.label() == event.label(); });
  }

  MetricReport evaluate(const Lookup& count_of_event) const;
  MetricReport evaluate(const Measurement& measurement, const Counts& harness) const;

 private:
  void add_notes(MetricReport& report) const;
  std::optional<Event> counted_event(const std::string& name, const Counts& counts) const;

  const EventTable& table_;
  std::optional<CoreSlots> slots_;
  std::string checked_on_;      // the chip or core whose readings could check the formulas
  bool slots_assumed_ = false;  // they are those of an earlier chip
  bool topdown_ = false;
  std::vector<std::shared_ptr<const MetricDefinition>> metrics_;
  std::map<std::string, Event> events_;  // those that the table can name
};

// The names that --topdown stands for.
std::vector<std::string> all_metric_groups();

}  // namespace m1pmu
