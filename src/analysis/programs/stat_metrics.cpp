#include "analysis/programs/stat_metrics.h"

#include <map>

#include "base/text.h"
#include "chip/published.h"

namespace m1pmu {

std::string canonical_event_name(const std::string& spelling, const EventTable& table) {
  const std::optional<EventId> id = parse_event_id(spelling);
  if (const std::optional<Event> event = id ? table.at(*id) : table.find(spelling)) {
    return event->label();
  }
  const std::string upper = to_upper(spelling);
  return synonym_of(upper).empty() ? upper : std::string(synonym_of(upper));
}

void add_metric_reports(StatSummary& summary, const std::vector<std::string>& names,
                        const EventTable& table) {
  if (names.empty()) return;
  // On other CPUs a raw id does not mean Apple's event, so Apple's names must not be applied.
  const EventTable nameless(unknown_chip());
  const EventTable& events = summary.setting.chip.empty() ? nameless : table;
  const MetricEvaluator evaluator(events, summary.setting.core, names);
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < summary.metrics.size(); ++i) {
    places.emplace(canonical_event_name(summary.metrics[i].name, events), i);
  }
  const auto evaluate = [&](const std::vector<std::optional<MetricSummary>>& counts) {
    return evaluator.evaluate([&](const std::string& name, const MetricDefinition&) {
      const auto place = places.find(canonical_event_name(name, events));
      const std::optional<MetricSummary> count =
          place == places.end() ? std::nullopt : counts[place->second];
      return count && !count->partial() ? std::optional(MetricEvaluator::Count{count->median})
                                        : std::nullopt;
    });
  };
  for (CommandSummary& command : summary.commands) {
    if (command.failure) continue;
    command.report = evaluate(command.metrics);
    if (command.reference) command.reference->report = evaluate(command.reference->metrics);
  }
}

}  // namespace m1pmu
