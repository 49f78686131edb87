#include "chip/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "chip/published.h"

namespace m1pmu {
namespace {

std::size_t count_first_fit_passes(std::span<const Event> events) {
  // Each event goes into the first pass that has a free counter for it. Passes only fill up, so the
  // search resumes where it ended for the last event with the same mask.
  std::vector<CounterMask> taken(1);
  std::map<CounterMask, std::size_t> first_open;
  for (const Event& event : events) {
    if (event.fixed_counter) continue;
    std::size_t& pass = first_open[event.counters];
    while (pass < taken.size() && event.counters.within(taken[pass])) ++pass;
    if (pass == taken.size()) taken.emplace_back();
    for (const Counter counter : event.counters.list()) {
      if (taken[pass].has(counter)) continue;
      taken[pass] = taken[pass] | CounterMask::of(counter);
      break;
    }
  }
  return taken.size();
}

std::vector<Event> events_of_pass(const Pass& pass) {
  std::vector<Event> events;
  for (const Placement& placement : pass) events.push_back(placement.event);
  return events;
}

std::vector<std::optional<Counter>> first_fit_in_perf(std::span<const Event> events,
                                                      const EventTable& driver) {
  std::vector<Event> as_perf_sees_them;
  for (const Event& event : events) {
    as_perf_sees_them.push_back(event.fixed_counter ? event : driver.at(event.id));
  }
  return first_fit(as_perf_sees_them);
}

std::vector<FirstFitChoice> first_fit_choices(std::span<const Event> events,
                                              const EventTable& driver) {
  const std::vector<std::optional<Counter>> chosen = first_fit(events);
  const std::vector<std::optional<Counter>> in_perf = first_fit_in_perf(events, driver);
  std::vector<FirstFitChoice> choices;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const bool silent =
        !events[i].fixed_counter && in_perf[i] && !events[i].counters.has(*in_perf[i]);
    choices.push_back({events[i], chosen[i], silent ? in_perf[i] : std::nullopt});
  }
  return choices;
}

// Whether perf, opening the events in this order, puts each on its planned counter or on another
// where it is known to count.
bool perf_places_well(const Pass& order, const EventTable& driver) {
  const std::vector<std::optional<Counter>> chosen =
      first_fit_in_perf(events_of_pass(order), driver);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const Event& event = order[i].event;
    if (chosen[i] == order[i].counter) continue;
    if (!chosen[i] || !event.counters_known || !event.counters.has(*chosen[i])) return false;
  }
  return true;
}

Pass padded_with(const Event& filler, const Pass& pass) {
  Pass padded;
  for (const Placement& placement : pass) {
    while (std::ssize(padded) < placement.counter) {
      padded.push_back({filler, static_cast<Counter>(padded.size())});
    }
    padded.push_back(placement);
  }
  return padded;
}

PerfOrder perf_order_for(const Pass& pass, const EventTable& driver) {
  PerfOrder group{.padded = !perf_places_well(pass, driver)};
  const Pass order = group.padded ? padded_with(driver.cycles(), pass) : pass;
  group.works = perf_places_well(order, driver);
  group.events = events_of_pass(order);
  return group;
}

}  // namespace

bool any_silent_in_perf(std::span<const FirstFitChoice> choices) {
  return std::ranges::any_of(choices,
                             [](const auto& one) { return one.silent_in_perf.has_value(); });
}

Plan make_plan(std::span<const Event> events, const EventTable& table) {
  std::vector<Event> all = {table.cycles(), table.instructions()};
  all.insert(all.end(), events.begin(), events.end());
  Plan plan{.chip = &table.chip(),
            .passes = plan_passes(all),
            .first_fit_passes = count_first_fit_passes(events)};

  const EventTable driver = perf_driver_events(table.chip());
  plan.first_fit = first_fit_choices(events, driver);
  for (const Pass& pass : plan.passes) {
    const PerfOrder& group = plan.perf.emplace_back(perf_order_for(pass, driver));
    const std::vector<Event> plain = events_of_pass(pass);
    plan.orders.push_back(any_silent_in_perf(first_fit_choices(plain, driver)) ? group.events
                                                                               : plain);
  }
  return plan;
}

void require_one_pass(std::span<const Event> events) {
  const std::optional<Clash> clash = smallest_clash(events);
  if (!clash) return;
  std::vector<std::string> labels;
  for (const Event& event : clash->events) labels.push_back(event.label());
  throw Error(
      ErrorKind::Usage,
      fmt::format("one pass is not enough: {} compete for {} {}. Leave events out, or "
                  "allow {}",
                  fmt::join(labels, ", "), clash->counters.size() == 1 ? "counter" : "counters",
                  to_string(clash->counters), count_of(plan_passes(events).size(), "pass")));
}

}  // namespace m1pmu
