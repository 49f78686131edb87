#include "analysis/metrics/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/metrics/bottleneck.h"
#include "analysis/metrics/formula.h"
#include "analysis/metrics/passes.h"
#include "analysis/metrics/possible.h"
#include "analysis/rates/measured.h"
#include "model/provenance.h"

namespace m1pmu {
namespace {

MetricValue evaluate_metric(const std::shared_ptr<const MetricDefinition>& metric, double width,
                            const MetricEvaluator::Lookup& count_of_event) {
  MetricValue result{metric};
  std::map<std::string_view, double> values = {{kWidthSymbol, width}};
  for (const std::string& event : metric->events) {
    if (const std::optional<MetricEvaluator::Count> count = count_of_event(event, *metric)) {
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

void note_doubts_about_shares(MetricReport& report, const Chip& chip) {
  const MetricValue* useful = report.find(kShareNames.front());
  if (!useful) {
    report.notes.push_back(
        chip == unknown_chip()
            ? "No formula for the four shares is known on this CPU, so there are only ratios."
            : fmt::format(
                  "No formula for the four shares is known on {}, so there are only ratios.",
                  chip.name));
    return;
  }
  if (!useful->metric->checked) {
    report.notes.push_back(
        fmt::format("The formulas of the shares have not been checked against real readings of {}.",
                    chip.name));
  }
}

}  // namespace

const MetricValue* MetricReport::find(std::string_view name) const {
  const auto named = [&](const MetricValue& one) { return one.metric->name == name; };
  const auto found = std::find_if(values.begin(), values.end(), named);
  return found == values.end() ? nullptr : &*found;
}

std::optional<double> MetricReport::value(std::string_view name) const {
  const MetricValue* found = find(name);
  return found ? found->value : std::nullopt;
}

MetricEvaluator::MetricEvaluator(const EventTable& table, std::string_view core,
                                 const std::vector<std::string>& names)
    : table_(table) {
  if (const std::optional<CoreType> type = table.chip().type_of_core(core)) {
    width_ = map_width(table.chip(), *type);
  }
  const auto asked = [&](std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  topdown_ = asked(kTopdownGroup) || std::all_of(kShareNames.begin(), kShareNames.end(), asked);
  for (MetricDefinition& metric : metrics_of(table.chip())) {
    if (!asked(metric.name) && !asked(metric.group)) continue;
    if (metric.group == kTopdownGroup && !width_) continue;
    for (const std::string& name : metric.events) {
      if (const std::optional<Event> event = table.find(name)) events_[name] = *event;
    }
    metrics_.push_back(std::make_shared<const MetricDefinition>(std::move(metric)));
  }
}

MetricEvaluator::MetricEvaluator(const EventTable& table, const Source& source,
                                 const std::vector<std::string>& names)
    : MetricEvaluator(table, source.core, names) {
  if (const std::optional<ModelUsed> model = model_used(source.machine)) width_ = model->width;
}

MetricReport MetricEvaluator::evaluate(const Lookup& count_of_event) const {
  MetricReport report{.topdown = topdown_};
  report.values.reserve(metrics_.size());
  for (const auto& metric : metrics_) {
    report.values.push_back(evaluate_metric(metric, width_.value_or(0), count_of_event));
  }
  withhold_impossible(report, width_);
  if (!topdown_) return report;
  report.bottleneck = find_bottleneck(report, table_);
  note_doubts_about_shares(report, table_.chip());
  return report;
}

std::optional<Event> MetricEvaluator::counted_event(const std::string& name,
                                                    const Counts& counts) const {
  const auto found = events_.find(name);
  if (found == events_.end()) return std::nullopt;
  Event event{.id = found->second.id, .fixed_counter = found->second.fixed_counter};
  // On real chips CORE_ACTIVE_CYCLE reads up to 2% under the fixed counter, and the shares are
  // defined by it.
  const auto has_series = [&](const Series& one) { return one.event == event.id; };
  if (name == found->second.name && std::ranges::any_of(counts.series, has_series)) {
    event.fixed_counter.reset();
  }
  return event;
}

MetricReport MetricEvaluator::evaluate(const Measurement& measurement,
                                       const Counts& harness) const {
  const Counts nothing;
  return evaluate([&](const std::string& name, const MetricDefinition& metric) {
    const std::optional<Event> event = counted_event(name, measurement.counts);
    // The loop's uops take slots like any others, so the shares are of all that the window held.
    // Only the barriers of --latency are left out, as they run while the code does not.
    const bool is_fenced = measurement.spacing == CallSpacing::Fenced;
    const Counts& taken_off = metric.group == kTopdownGroup && !is_fenced ? nothing : harness;
    const std::optional<Rate> rate = event ? rate_of(*event, measurement, taken_off) : std::nullopt;
    if (!rate) return std::optional<Count>();
    Count count{rate->value, scaled_share(*event, measurement).has_value()};
    if (measurement.runs_of.empty()) return std::optional(count);
    std::vector<Event> all;
    for (const std::string& other : metric.events) {
      if (const std::optional<Event> one = counted_event(other, measurement.counts))
        all.push_back(*one);
    }
    count.value = count_across_passes(*event, all, measurement).value_or(count.value);
    return std::optional(count);
  });
}

std::vector<std::string> all_metric_groups() {
  return {std::string(kTopdownGroup), std::string(kRatiosGroup)};
}

}  // namespace m1pmu
