#include "render/metrics/definitions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/slots.h"
#include "render/format/table.h"

namespace m1pmu {
namespace {

std::string metric_provenance(const MetricDefinition& metric, const Chip& chip) {
  return fmt::format("Source: {}. {} against real readings of {}", metric.source,
                     metric.checked ? "Checked" : "Not checked", chip.name);
}

std::string issued_uops_text(const MetricDefinition& metric) {
  if (!metric.issued_uops) return {};
  return fmt::format("Where it was counted, {} takes the place of {}.\n",
                     to_string(*metric.issued_uops), metric.events.front());
}

void add_perf_metrics(Json& list, const EventTable& table, const MetricsPmu* pmu) {
  const Chip& chip = table.chip();
  const std::optional<CoreSlots> slots = pmu ? slots_of(table, pmu->core) : std::nullopt;
  for (const MetricDefinition& metric : metrics_of(table)) {
    bool complete = true;
    bool inferred = false;
    const std::string formula = replace_names(metric.formula, [&](std::string_view name) {
      if (name == kWidthSymbol || name == kPipesSymbol) {
        complete = complete && slots;
        if (!slots) return std::string();
        return std::to_string(metric.unit ? slots->pipes_of(*metric.unit) : slots->width);
      }
      const std::optional<Event> event = table.find(name);
      complete = complete && event;
      inferred = inferred || (event && event->name_inferred && !event->fixed_counter);
      return pmu ? fmt::format("{}@{}@", pmu->name, name) : std::string(name);
    });
    if (!complete) continue;
    const std::string brief =
        fmt::format("{}{}", inferred ? "[inferred names] " : "", metric.description);
    const std::string_view where = pmu ? chip.core_name(pmu->core) : chip.phrase();
    list.push_back({{"MetricName", metric.name},
                    {"MetricExpr", formula},
                    {"MetricGroup", metric.group},
                    {"BriefDescription", brief},
                    {"PublicDescription",
                     fmt::format("{}, on {}. {}", brief, where, metric_provenance(metric, chip))}});
    if (metric.fraction) list.back()["ScaleUnit"] = "100%";
    if (pmu) list.back()["Unit"] = pmu->name;
  }
}

}  // namespace

std::string metric_list_text(const Chip& chip, std::span<const MetricDefinition> metrics) {
  if (metrics.empty()) return {};
  Table table({{"metric"}, {"group"}, {"checked"}, {"description"}});
  std::string sources;
  std::string_view last_group;
  for (const MetricDefinition& metric : metrics) {
    table.add({std::string(metric.name), std::string(metric.group), metric.checked ? "yes" : "no",
               std::string(metric.description)});
    if (std::exchange(last_group, metric.group) == metric.group) continue;
    sources += fmt::format("Source of {}: {}.\n", metric.group, metric.source);
  }
  const std::string legend =
      metrics.size() == 1
          ? fmt::format("Formula: {}\n{}{}.\n", metrics[0].formula, issued_uops_text(metrics[0]),
                        metric_provenance(metrics[0], chip))
          : fmt::format(
                "{}\"checked\" is against real readings of {}. -e takes a metric or a "
                "group, and `m1pmu events METRIC` gives its formula.\n",
                sources, chip.name);
  return fmt::format("{} of {}\n\n{}\n{}", count_of(metrics.size(), "metric"), chip.phrase(),
                     table.text(), legend);
}

Row metric_definition_row(const MetricDefinition& metric) {
  return {{"name", metric.name, "metric"},     {"group", metric.group},
          {"description", metric.description}, {"formula", metric.formula},
          {"events", metric.events},           {"source", metric.source},
          {"checked", metric.checked}};
}

std::string export_perf_metrics(const EventTable& table, std::span<const MetricsPmu> pmus) {
  Json list = Json::array();
  if (pmus.empty()) add_perf_metrics(list, table, nullptr);
  for (const MetricsPmu& pmu : pmus) add_perf_metrics(list, table, &pmu);
  return json_text(list);
}

}  // namespace m1pmu
