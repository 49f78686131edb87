#include "render/listings/events.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/format/fields.h"
#include "render/metrics/definitions.h"

namespace m1pmu {
namespace {

Row listed_event_row(const Event& event) {
  std::string about = event.description;
  if (about.empty() && !event.guess.empty()) about = "guess: " + event.guess;
  if (event.fixed_counter) {
    about += fmt::format("{}(fixed counter {})", about.empty() ? "" : " ", *event.fixed_counter);
  }
  const std::string counters = event.counters_known ? to_string(event.counters) : "";
  return event_fields(event) +
         Row{{"counters", Cell(event.counters.list()).spelt(counters)},
             {"counters_known", event.counters_known && !event.counters_assumed},
             {"fixed_counter", event.fixed_counter},
             {"description", text_or_none(event.description)},
             {"guess", text_or_none(event.guess)}} +
         table_only({{"marked_counters", counters_text(event)}, {"about", about}});
}

std::string event_list_legend(std::span<const Event> events) {
  const auto any = [&](auto holds) { return std::any_of(events.begin(), events.end(), holds); };
  std::string legend;
  if (any([](const Event& event) { return counters_text(event) == "?"; })) {
    legend += "? Nobody has published the counters. `m1pmu sweep` finds them.\n";
  }
  if (any([](const Event& event) { return event.name_inferred; })) {
    legend += "NAME? The name is inferred from counts. Apple has not published it for this id.\n";
  }
  if (any([](const Event& event) { return event.counters_assumed; })) {
    legend += "* The counters are assumed to be as on an earlier chip.\n";
  }
  return legend.empty() ? "" : "\n" + legend;
}

std::string event_list_text(const Chip& chip, std::span<const Event> events) {
  if (events.empty()) return {};
  const Table table({{.title = "id", .if_empty = "-"},
                     {.title = "name", .if_empty = "-"},
                     {.title = "counters", .field = "marked_counters"},
                     {.title = "description", .field = "about"}},
                    each_of(events, listed_event_row));
  return fmt::format("{} of {}\n\n{}{}", count_of(events.size(), "event"), chip.phrase(),
                     table.text(), event_list_legend(events));
}

}  // namespace

std::string counters_text(const Event& event) {
  if (!event.counters_known) return "?";
  return to_string(event.counters) + (event.counters_assumed ? "*" : "");
}

std::string render_events(const Chip& chip, std::span<const Event> events,
                          std::span<const MetricDefinition> metrics, Format format) {
  if (format != Format::Text) {
    // CSV is one table: of the events, or else of the metrics.
    const bool of_metrics = events.empty() && !metrics.empty();
    const std::vector<Row> defined = each_of(metrics, metric_definition_row);
    return data_text({{"chip", chip.name},
                      {"events", Cell::lines(each_of(events, listed_event_row))},
                      {"metrics", of_metrics ? Cell::lines(defined) : Cell(defined)}},
                     format,
                     of_metrics ? "chip,metric,group,description,formula,source,checked"
                                : "chip,id,name,counters,description,guess");
  }
  return event_list_text(chip, events) + (events.empty() || metrics.empty() ? "" : "\n") +
         metric_list_text(chip, metrics);
}

}  // namespace m1pmu
