#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "chip/metric_values.h"
#include "recording/recording.h"

namespace m1pmu {

// An event that the user is advised to count next.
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
struct MetricReport : MetricValues {
  bool topdown = false;  // the shares were asked for, even if the chip has no formula
  std::optional<Bottleneck> bottleneck;  // set only if all four shares have values
};

// Works out metrics from the counts of one core. It may not outlive the table.
class MetricEvaluator {
 public:
  using Count = FormulaCount;
  using Lookup = FormulaLookup;

  // `names` are of metrics or groups; `core` is as Source::core.
  MetricEvaluator(const EventTable& table, std::string_view core,
                  const std::vector<std::string>& names)
      : MetricEvaluator(table, Source{.core = std::string(core)}, names) {}
  // The same, with the width and pipes of the model where the counts were predicted by one.
  MetricEvaluator(const EventTable& table, const Source& source,
                  const std::vector<std::string>& names);

  const std::vector<std::shared_ptr<const MetricDefinition>>& metrics() const { return metrics_; }
  // Whether any of the metrics needs the event.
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
  bool slots_assumed_ = false;  // the width and pipes were taken from an earlier chip
  bool topdown_ = false;
  std::vector<std::shared_ptr<const MetricDefinition>> metrics_;
  std::map<std::string, Event> events_;  // the formulas' events that the table can name
};

// The names that --topdown stands for.
std::vector<std::string> all_metric_groups();

}  // namespace m1pmu
