#include "host/countable.h"

#include <algorithm>

#include "base/text.h"
#include "chip/metrics.h"
#include "chip/published.h"

namespace m1pmu {

CountingCpus choose_counting_cpus(const Topology& topology, std::optional<CoreType> core,
                                  std::optional<int> cpu) {
  CountingCpus counting;
  const Cpu& chosen = topology.choose_cpu(core, cpu);
  const bool all_alike = topology.online(chosen.core).size() == topology.online().size();
  if (topology.apple_silicon()) {
    counting.core = topology.core_name(chosen);
  } else if (!all_alike) {
    counting.core = chosen.core == CoreType::Efficiency ? "efficiency" : "performance";
  }
  if (cpu) {
    counting.cpus = {chosen.number};
  } else if (!counting.core.empty()) {
    for (const Cpu& other : topology.cpus) {
      const bool as_usable = other.online && other.allowed == chosen.allowed;
      if (as_usable && other.core == chosen.core) counting.cpus.push_back(other.number);
    }
  }
  return counting;
}

PerfPmu pmu_serving(const std::vector<PerfPmu>& pmus, const std::vector<int>& cpus) {
  for (const PerfPmu& pmu : pmus) {
    if (pmu.cpus.empty() || cpus.empty() || std::ranges::count(pmu.cpus, cpus.front()) > 0)
      return pmu;
  }
  return {.name = "perf",
          .type = PERF_TYPE_RAW,
          .event_bits = 16,
          .cycles = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
          .instructions = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS}};
}

bool Countable::same_as(const Countable& other) const {
  if (kind != other.kind) return false;
  if (kind == Kind::Fixed) return event.fixed_counter == other.event.fixed_counter;
  if (kind == Kind::Software || kind == Kind::Generic) return perf == other.perf;
  return event.id ? event.id == other.event.id : name == other.name;
}

Countable CountableNames::event(std::string_view text) const {
  if (const std::optional<GenericEvent> generic = find_generic_event(text))
    return of_generic(*generic);
  const std::optional<EventId> raw = parse_event_id(text);
  if (raw && !apple_cpu_) return {Countable::Kind::Generic, to_string(*raw), pmu_.raw(*raw)};
  const Event event = table_.resolve(text);
  // Show "cycles" and "instructions" by Apple's names only if the user asked by those names.
  const bool by_own_name = to_lower(text) == to_lower(event.name) || raw;
  return of_apple(event, by_own_name ? event.label() : "");
}

Countable CountableNames::in_formula(std::string_view name) const {
  for (const GenericEvent& generic : generic_events()) {
    if (!pmu_.is_apple() && synonym_of(to_upper(generic.name)) == name) return of_generic(generic);
  }
  return of_apple(table_.resolve(name));
}

std::vector<Countable> CountableNames::item(std::string_view text) const {
  if (!names_metric(table_, text)) return {event(text)};
  std::vector<Countable> events;
  if (pmu_.is_apple()) {
    for (const Event& one : events_for_metrics(table_, to_lower(text)))
      events.push_back(of_apple(one));
    return events;
  }
  events.push_back(of_apple(table_.cycles()));
  for (const MetricDefinition& metric : metrics_named(table_, text)) {
    for (const GenericEvent& generic : generic_events()) {
      if (std::ranges::count(metric.events, synonym_of(to_upper(generic.name))) > 0)
        events.push_back(of_generic(generic));
    }
  }
  return events;
}

std::string_view CountableNames::why_foreign() const {
  return pmu_.is_apple() ? "Apple's PMU has no such event. `m1pmu events` lists what it has"
                         : "perf has no driver for Apple's PMU here, only generic events";
}

Countable CountableNames::of_generic(const GenericEvent& generic) const {
  using Kind = Countable::Kind;
  if (generic.type == PERF_TYPE_SOFTWARE) {
    return {.kind = Kind::Software,
            .name = generic.name,
            .perf = {generic.type, generic.config},
            .happens_in_kernel = generic.happens_in_kernel()};
  }
  if (!pmu_.is_apple())
    return {Kind::Generic, generic.name, pmu_.generic(generic.config, generic.type)};
  if (const std::optional<Event> same = table_.find(generic.name))
    return of_apple(*same, generic.name);
  if (const std::optional<Event> stand_in = table_.stand_in_for(generic))
    return of_apple(*stand_in);
  return {Kind::Foreign, generic.name};
}

Countable CountableNames::of_apple(const Event& event, std::string name) const {
  using Kind = Countable::Kind;
  if (name.empty() && event.fixed_counter)
    name = event.fixed_counter == kCycleCounter ? "cycles" : "instructions";
  if (name.empty()) name = event.label();
  const Kind programmable = pmu_.is_apple() ? Kind::Apple : Kind::Foreign;
  return {.kind = event.fixed_counter ? Kind::Fixed : programmable, .name = name, .event = event};
}

}  // namespace m1pmu
