#include "analysis/metrics/metrics.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/metrics/bottleneck.h"
#include "analysis/metrics/passes.h"
#include "analysis/rates/measured.h"
#include "base/text.h"
#include "model/provenance.h"
#include "model/slots.h"

namespace m1pmu {

MetricEvaluator::MetricEvaluator(const EventTable& table, const Source& source,
                                 const std::vector<std::string>& names)
    : table_(table), checked_on_(table.chip().phrase()) {
  const auto asked = [&](std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  topdown_ = asked(kTopdownGroup) || std::all_of(kShareNames.begin(), kShareNames.end(), asked);
  std::vector<MetricDefinition> wanted = metrics_of(table);
  std::erase_if(wanted, [&](const MetricDefinition& metric) {
    return !asked(metric.name) && !asked(metric.group) && !(topdown_ && metric.unit);
  });
  const auto needs_slots = [](const MetricDefinition& one) { return one.group != kRatiosGroup; };

  const std::optional<ModelUsed> model = model_used(source.machine);
  const std::optional<CoreType> type = table.chip().type_of_core(source.core);
  const std::optional<int> width = type ? map_width(table.chip(), *type) : std::nullopt;
  if (model) {
    slots_ = model->slots;
  } else if (type && std::ranges::any_of(wanted, needs_slots)) {
    slots_ = slots_of(table, *type);
    slots_assumed_ = slots_ && !width && !table.mapped_slots(*type);
  } else if (width) {
    slots_ = CoreSlots{*width};
  }
  // A model of an unknown chip uses a known chip's events, but the formulas were not checked on it.
  const bool other_core = model && model->name != source.core;
  if (other_core) checked_on_ = printable(model->name);

  for (MetricDefinition& metric : wanted) {
    if (needs_slots(metric) && !slots_) continue;
    if (needs_slots(metric) && other_core) metric.checked = false;
    for (const std::string& name : metric.events) {
      if (const std::optional<Event> event = table.find(name)) events_[name] = *event;
    }
    if (const std::optional<EventId> id = metric.issued_uops)
      events_[to_string(*id)] = table.at(*id);
    metrics_.push_back(std::make_shared<const MetricDefinition>(std::move(metric)));
  }
}

MetricReport MetricEvaluator::evaluate(const Lookup& count_of_event) const {
  MetricReport report{evaluate_metrics(metrics_, slots_, count_of_event), topdown_};
  if (topdown_) {
    report.bottleneck = find_bottleneck(report, slots_.value_or(CoreSlots()), table_);
    add_notes(report);
  }
  // Units are capped at 100% only now, because find_bottleneck() needs to see any excess.
  report.cap_units();
  return report;
}

void MetricEvaluator::add_notes(MetricReport& report) const {
  const MetricValue* useful = report.find(kShareNames.front());
  if (!useful) {
    report.notes.emplace_back(
        metrics_named(table_, kTopdownGroup).empty()
            ? "No formula for the four shares is known on this CPU, so there are only ratios."
            : "The four shares need this core's width. Give --db a file in the folder of its map.");
    return;
  }
  if (!useful->metric->checked) {
    report.notes.push_back(fmt::format(
        "The shares and units are unchecked: their formulas have not been checked against real "
        "readings of {}.",
        checked_on_));
  }
  if (slots_assumed_) {
    report.notes.emplace_back(
        "This core's width and pipes are taken to be an earlier chip's. For its own, give --db a "
        "file in the folder of its map.");
  }
}

std::optional<Event> MetricEvaluator::counted_event(const std::string& name,
                                                    const Counts& counts) const {
  const auto found = events_.find(name);
  if (found == events_.end()) return std::nullopt;
  Event event{.id = found->second.id, .fixed_counter = found->second.fixed_counter};
  // The shares are defined by CORE_ACTIVE_CYCLE, which on real chips reads up to 2% less than the
  // fixed cycle counter. So use the event itself where it was counted.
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
    // The harness is subtracted for ratios but not for shares and units, because its loop's uops
    // take slots and pipes like any others. With --latency it is subtracted for all metrics,
    // because the code does not run during its barriers.
    const bool is_fenced = measurement.spacing == CallSpacing::Fenced;
    const Counts& taken_off = metric.group == kRatiosGroup || is_fenced ? harness : nothing;
    const std::optional<Rate> rate = event ? rate_of(*event, measurement, taken_off) : std::nullopt;
    if (!rate) return std::optional<Count>();
    Count count{rate->value, scaled_share(*event, measurement).has_value()};
    if (measurement.runs_of.empty()) return std::optional(count);
    // Where issued uops were counted, they replace the formula's mapped uops. Runs are then chosen
    // by the issued uops and the cycles, whether or not they counted the mapped ones.
    const bool has_issued = metric.issued_uops && measurement.counts.measured(*metric.issued_uops);
    std::vector<std::string> names = metric.events;
    if (has_issued) names.front() = to_string(*metric.issued_uops);
    std::vector<Event> all;
    for (const std::string& other : names) {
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
