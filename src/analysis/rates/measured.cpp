#include "analysis/rates/measured.h"

#include <algorithm>

namespace m1pmu {
namespace {

// An import may hold both a fixed counter and the programmable event for the same thing, with
// different counts. This gives them separate names.
void tell_fixed_counters_apart(const std::vector<std::string>& labels, std::vector<Event>& events) {
  for (std::size_t i = 0; i < events.size(); ++i) {
    const std::optional<Counter> fixed = events[i].fixed_counter;
    if (!fixed || !parse_event_id(labels[i])) continue;
    const bool cycles = fixed == kCycleCounter;
    const auto twin = std::find(labels.begin(), labels.end(), cycles ? "cycles" : "instructions");
    if (twin == labels.end()) continue;
    events[twin - labels.begin()] = {.name = cycles ? "FIXED_CYCLES" : "FIXED_INSTRUCTIONS",
                                     .fixed_counter = fixed};
    events[i].fixed_counter.reset();
  }
}

}  // namespace

std::vector<Event> asked_events(const Entry& entry, const EventTable& table) {
  std::vector<Event> events;
  const std::vector<std::string>& labels = asked_for(entry.kind).events;
  for (const std::string& label : labels) {
    try {
      events.push_back(table.resolve(label));
    } catch (const Error&) {
      events.push_back({.name = label});  // named by a --db file that is not given now
    }
  }
  tell_fixed_counters_apart(labels, events);
  return events;
}

std::optional<double> scaled_share(const Event& event, const Measurement& measurement) {
  if (measurement.scaled.empty()) return std::nullopt;
  const auto found =
      measurement.scaled.find(!event.fixed_counter                   ? to_string(event.id)
                              : event.fixed_counter == kCycleCounter ? "cycles"
                                                                     : "instructions");
  return found == measurement.scaled.end() ? std::nullopt : std::optional(found->second);
}

Measured find_measured(const Entry& entry, const EventTable& table) {
  Measured measured;
  if (entry.measurements.empty()) return measured;
  const Measurement& measurement = entry.measurements.front();
  for (const Event& event : asked_events(entry, table)) {
    measured.events.push_back(
        {event, rate_of(event, measurement, entry.harness), scaled_share(event, measurement)});
  }
  measured.cycles_rate = rate_of(table.cycles(), measurement, entry.harness);
  if (measured.cycles_rate) measured.cycles = measured.cycles_rate->value;
  return measured;
}

}  // namespace m1pmu
