#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/metrics.h"

namespace m1pmu {

inline constexpr std::array<std::string_view, 4> kShareNames = {"useful", "delivery", "processing",
                                                                "discarded"};

struct MetricValue {
  std::shared_ptr<const MetricDefinition> metric;
  // It has no value if events are missing, if its formula divides by zero (as the miss rate of code
  // without loads does), or if the result is impossible on this core.
  std::optional<double> value;
  std::vector<std::string> missing;  // its events that were not counted
  bool scaled = false;               // one of its counts is another tool's estimate
  bool from_mapped_uops = false;     // it is a unit's metric, and includes uops that used no pipe
};

struct MetricValues {
  std::vector<MetricValue> values;
  std::vector<std::string> notes;  // why a figure is not there, or why to doubt it

  // Null if it was not asked for, or the chip has no such metric.
  const MetricValue* find(std::string_view name) const;
  std::optional<double> value(std::string_view name) const;
  // Caps each unit's figure at 1. It can be higher, because moves that are eliminated at rename
  // still count as the unit's uops.
  void cap_units();
};

struct FormulaCount {
  double value = 0;
  bool scaled = false;
};
// The count of an event, by its name in a metric's formula; nothing if it was not counted.
using FormulaLookup =
    std::function<std::optional<FormulaCount>(const std::string&, const MetricDefinition&)>;

// Evaluates each formula. A value that is impossible on the core is left out, with a note that says
// why.
MetricValues evaluate_metrics(const std::vector<std::shared_ptr<const MetricDefinition>>& metrics,
                              const std::optional<CoreSlots>& slots,
                              const FormulaLookup& count_of_event);

}  // namespace m1pmu
