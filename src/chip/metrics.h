#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// The names of the groups. A list of events may hold them, as it may the name of one metric.
inline constexpr std::string_view kTopdownGroup = "topdown";
inline constexpr std::string_view kUnitsGroup = "units";
inline constexpr std::string_view kRatiosGroup = "ratios";
// In a formula, W is the number of uops that the core can map in a cycle.
inline constexpr std::string_view kWidthSymbol = "W";
// In a unit's formula, P is the number of its pipes.
inline constexpr std::string_view kPipesSymbol = "P";

// A figure that is worked out from counts.
struct MetricDefinition {
  std::string_view name;
  std::string_view group;
  bool fraction = false;  // it is a part of a whole, and is shown as a percentage
  std::string_view description;
  // In the syntax of perf's MetricExpr: numbers, names of events, W, P, + - * /, brackets and
  // max().
  std::string formula;
  std::vector<std::string> events;  // the names in the formula, each once
  std::string_view source;
  bool checked = false;               // it was checked against real readings of this chip
  std::optional<ExecutionUnit> unit;  // set if it is the used share of this unit's slots
  bool counts_mapped_uops = false;    // its first event also counts uops that take no pipe
  // An unnamed event that counts only the uops that do take a pipe. If it was counted, it replaces
  // the formula's first event.
  std::optional<EventId> issued_uops;
};

// "unit_load"
std::string_view unit_metric_name(ExecutionUnit unit);

// The chip's shares and units, and then the ratios. An unknown chip has the shares and the units
// only where `table` names their events.
std::vector<MetricDefinition> metrics_of(const EventTable& table);
// The metric of that name, or those of that group, in any letter case.
std::vector<MetricDefinition> metrics_named(const EventTable& table, std::string_view name);
// Like metrics_named(), but if that finds none, the metrics whose names contain `pattern`, which
// may have wildcards. "metrics" gives them all.
std::vector<MetricDefinition> search_metrics(const EventTable& table, std::string_view pattern);
// The names of the groups and of every chip's metrics.
std::vector<std::string> metric_names();
// Whether an item of a list is the name of a metric or a group. An event with the same name, from
// --db, takes precedence.
bool names_metric(const EventTable& table, std::string_view item);

// The uops that the core can map in a cycle. Returns nothing if that is not published.
std::optional<int> map_width(const Chip& chip, CoreType core);

// The events of a metric or a group, with Event::metrics set. The group of ratios leaves out any
// ratio whose events have no names in `table`. For any other metric, that throws Usage.
std::vector<Event> events_for_metrics(const EventTable& table, std::string_view name);
// What --topdown counts, as a list of events: each group that the chip has.
std::string topdown_list(const EventTable& table);
// Adds the group of units to a list that names the top-down group. The units are a separate group
// because they need another pass.
std::string with_units(const EventTable& table, std::string_view list);
// The metrics that a list of events names, with groups spelt out.
std::vector<std::string> metrics_in_list(const EventTable& table, std::string_view list);
// Everything that a list names, in order: each metric's name, and each event's label.
std::vector<std::string> labels_in_list(const EventTable& table, std::string_view list);

// A formula with each name in it replaced.
std::string replace_names(std::string_view formula,
                          const std::function<std::string(std::string_view)>& replacement);

}  // namespace m1pmu
