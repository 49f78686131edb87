#include "analysis/measured.h"

namespace m1pmu {

std::vector<Event> asked_events(const Entry& entry, const EventTable& table) {
  std::vector<Event> events;
  for (const std::string& label : entry.events) {
    try {
      events.push_back(table.resolve(label));
    } catch (const Error&) {
      events.push_back({.name = label});  // named by a --db file that is not given now
    }
  }
  return events;
}

Measured find_measured(const Entry& entry, const EventTable& table) {
  Measured measured;
  if (entry.measurements.empty()) return measured;
  const Measurement& measurement = entry.measurements.front();
  for (const Event& event : asked_events(entry, table)) {
    measured.events.push_back({event, rate_of(event, measurement, entry.harness)});
  }
  const std::optional<Rate> cycles = rate_of(table.cycles(), measurement, entry.harness);
  const std::optional<Rate> instructions =
      rate_of(table.instructions(), measurement, entry.harness);
  if (cycles) measured.cycles = cycles->value;
  if (cycles && instructions && cycles->value > 0)
    measured.ipc = instructions->value / cycles->value;
  return measured;
}

}  // namespace m1pmu
