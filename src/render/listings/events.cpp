#include "render/listings/events.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "render/format/json.h"
#include "render/metrics/definitions.h"

namespace m1pmu {
namespace {

Json event_list_json(const Chip& chip, std::span<const Event> events) {
  Json listed = Json::array();
  for (const Event& event : events) {
    Json& json = listed.emplace_back(json_event(event));
    json["counters"] = event.counters.list();
    json["counters_known"] = event.counters_known && !event.counters_assumed;
    json["fixed_counter"] = event.fixed_counter ? Json(*event.fixed_counter) : Json();
    json["description"] = event.description.empty() ? Json() : Json(event.description);
    json["guess"] = event.guess.empty() ? Json() : Json(event.guess);
  }
  return {{"chip", chip.name}, {"events", listed}};
}

std::string event_list_csv(const Chip& chip, std::span<const Event> events) {
  Table table({{"chip"}, {"id"}, {"name"}, {"counters"}, {"description"}, {"guess"}});
  for (const Event& event : events) {
    table.add({std::string(chip.name), event.id ? to_string(event.id) : "", event.marked_name(),
               event.counters_known ? to_string(event.counters) : "", event.description,
               event.guess});
  }
  return table.csv();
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
  Table table({{"id"}, {"name"}, {"counters"}, {"description"}});
  for (const Event& event : events) {
    std::string about = event.description;
    if (about.empty() && !event.guess.empty()) about = "guess: " + event.guess;
    if (event.fixed_counter) {
      about += fmt::format("{}(fixed counter {})", about.empty() ? "" : " ", *event.fixed_counter);
    }
    table.add({event.id ? to_string(event.id) : "-", event.name.empty() ? "-" : event.marked_name(),
               counters_text(event), about});
  }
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
  if (format == Format::Json) {
    Json document = event_list_json(chip, events);
    document["metrics"] = metric_list_json(metrics);
    return json_text(document);
  }
  if (format == Format::Csv) {
    return events.empty() && !metrics.empty() ? metric_list_csv(chip, metrics)
                                              : event_list_csv(chip, events);
  }
  return event_list_text(chip, events) + (events.empty() || metrics.empty() ? "" : "\n") +
         metric_list_text(chip, metrics);
}

}  // namespace m1pmu
