#include "chip/metric_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "chip/formula.h"

namespace m1pmu {
namespace {

// Counters are not read at one instant, so a part may exceed its whole by this factor.
constexpr double kMostOverWhole = 1.02;
// The limits on the sum of the four shares. In real captures it is 1.01 at most, but code that
// stalls during a recovery gives somewhat more.
constexpr double kMostShares = 1.25;
constexpr double kLeastShares = 0.75;
// IPC may exceed the core's width by this factor, since subtracting the harness's cycles can make
// short code look too fast.
constexpr double kMostOverWidth = 1.25;
// Retired instructions may outnumber retired uops by this factor. Fusion makes one uop of two
// instructions, and another tool may have counted the kernel's work in the instructions alone.
constexpr double kMostInstructionsPerUop = 10;
// A unit's uops may exceed its pipes' slots by this factor. Eliminated moves and replayed accesses
// count as its uops, and can come at the core's full width.
constexpr double kMostOverPipes = 3;

constexpr std::string_view kLikelyCauses =
    "The counts may be of another chip or type of core, of runs that differ, or of a counter that "
    "cannot count its event.";

std::optional<std::string> why_no_shares(const MetricValues& report, int width) {
  for (const MetricValue& share : report.values) {
    if (share.metric->group != kTopdownGroup || share.value <= kMostOverWhole) continue;
    return fmt::format("{} would be more than all the slots", share.metric->name);
  }
  if (const std::optional<double> useful = report.value("useful")) {
    if (*useful == 0) return "no uop retired";
    if (report.value("ipc") > kMostInstructionsPerUop * *useful * width) {
      return "too few uops retired for the instructions";
    }
  }
  // On M1, delivery is defined as what the other shares leave, so it never makes the sum too large.
  // Its measured part, delivery_latency, can.
  const auto share = [&](std::string_view name) { return report.value(name).value_or(0); };
  const double sum = share("useful") + share("processing") + share("discarded") +
                     std::max(share("delivery"), share("delivery_latency"));
  const auto known = [&](std::string_view name) { return report.value(name).has_value(); };
  if (sum > kMostShares) return "together they would be far more than all the slots";
  if (sum < kLeastShares && std::ranges::all_of(kShareNames, known)) {
    return "together they would be far less than all the slots";
  }
  return std::nullopt;
}

std::optional<double> greatest_value(const MetricDefinition& metric, std::optional<int> width) {
  if (metric.unit) return kMostOverPipes;
  if (metric.fraction) return kMostOverWhole;
  if (metric.name == "branch_mpki") return 1000 * kMostOverWhole;
  if (metric.name == "ipc" && width) return kMostOverWidth * *width;
  return std::nullopt;
}

void withhold_impossible(MetricValues& report, std::optional<int> width) {
  const std::optional<std::string> no_shares = why_no_shares(report, width.value_or(0));
  std::vector<std::string> too_high;
  for (MetricValue& one : report.values) {
    if (!one.value) continue;
    const std::optional<double> greatest = greatest_value(*one.metric, width);
    if (no_shares && one.metric->group != kRatiosGroup) {
      one.value.reset();
    } else if (greatest && one.value > greatest) {
      too_high.emplace_back(one.metric->name);
      one.value.reset();
    } else if (one.metric->fraction && !one.metric->unit) {
      one.value = std::min(*one.value, 1.0);
    }
  }
  if (no_shares) report.notes.push_back(fmt::format("There are no shares: {}.", *no_shares));
  if (!too_high.empty()) {
    report.notes.push_back(
        fmt::format("Left out, as higher than this core can reach: {}.", join_names(too_high)));
  }
  if (no_shares || !too_high.empty()) report.notes.emplace_back(kLikelyCauses);
}

MetricValue evaluate_metric(const std::shared_ptr<const MetricDefinition>& metric,
                            const CoreSlots& slots, const FormulaLookup& count_of_event) {
  MetricValue result{metric};
  std::map<std::string_view, double> values = {{kWidthSymbol, slots.width}};
  if (metric->unit) values[kPipesSymbol] = slots.pipes_of(*metric->unit);
  const std::optional<FormulaCount> issued =
      metric->issued_uops ? count_of_event(to_string(*metric->issued_uops), *metric) : std::nullopt;
  result.from_mapped_uops = metric->counts_mapped_uops && !issued;
  for (const std::string& event : metric->events) {
    const bool replaced = issued && event == metric->events.front();
    if (const auto count = replaced ? issued : count_of_event(event, *metric)) {
      values[event] = count->value;
      result.scaled = result.scaled || count->scaled;
    } else {
      result.missing.push_back(event);
    }
  }
  if (!result.missing.empty()) return {metric, std::nullopt, result.missing};
  const double value =
      evaluate_formula(metric->formula, [&](std::string_view name) { return values.at(name); });
  if (std::isfinite(value)) result.value = value;
  return result;
}

}  // namespace

const MetricValue* MetricValues::find(std::string_view name) const {
  const auto named = [&](const MetricValue& one) { return one.metric->name == name; };
  const auto found = std::find_if(values.begin(), values.end(), named);
  return found == values.end() ? nullptr : &*found;
}

std::optional<double> MetricValues::value(std::string_view name) const {
  const MetricValue* found = find(name);
  return found ? found->value : std::nullopt;
}

void MetricValues::cap_units() {
  for (MetricValue& one : values) {
    if (one.metric->unit && one.value) one.value = std::min(*one.value, 1.0);
  }
}

MetricValues evaluate_metrics(const std::vector<std::shared_ptr<const MetricDefinition>>& metrics,
                              const std::optional<CoreSlots>& slots,
                              const FormulaLookup& count_of_event) {
  MetricValues result;
  result.values.reserve(metrics.size());
  for (const auto& metric : metrics) {
    result.values.push_back(evaluate_metric(metric, slots.value_or(CoreSlots()), count_of_event));
  }
  withhold_impossible(result, slots ? std::optional(slots->width) : std::nullopt);
  return result;
}

}  // namespace m1pmu
