#include "import/perf/recorded_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/programs/stat_recording.h"
#include "base/text.h"
#include "chip/plan.h"
#include "import/readings/event_spelling.h"

namespace m1pmu {
namespace {

// The counters that an unknown PMU is assumed to have, besides those for cycles and instructions.
constexpr std::size_t kCountersOfAnyPmu = 3;

// An event of the header, with what it means.
struct KnownEvent {
  const RecordedEvent* recorded;
  std::string name;
  std::string pmu;  // empty if the event does not say
  bool is_hardware = false;
  std::optional<Event> apple;
};

std::optional<Part> apple_pmu_named(const std::string& name) { return pmu_of_spelling(name + '/'); }

bool has_apple_pmu(const PerfHeader& header) {
  return std::ranges::any_of(
      header.pmus, [](const auto& pmu) { return apple_pmu_named(pmu.second).has_value(); });
}

// Shortens a spelling of cycles or instructions: "armv8_pmuv3_0/cpu_cycles/u" gives "cycles".
std::string short_event_name(const RecordedEvent& event) {
  const std::vector<std::string_view> pieces = split(event.name, '/');
  const std::string_view inner = pieces.size() == 3 ? split(pieces[1], ':').front() : "";
  if (inner == "cycles" || inner == "cpu_cycles" || inner == "cpu-cycles") return "cycles";
  if (inner == "instructions" || inner == "inst_retired") return "instructions";
  return event.name;
}

std::string generic_name(const RecordedEvent& event) {
  const std::uint64_t config = event.perf.config & PERF_HW_EVENT_MASK;
  if (event.perf.type == PERF_TYPE_HARDWARE && config == PERF_COUNT_HW_CPU_CYCLES) return "cycles";
  if (event.perf.type == PERF_TYPE_HARDWARE && config == PERF_COUNT_HW_INSTRUCTIONS)
    return "instructions";
  for (const GenericEvent& generic : generic_events()) {
    if (generic.type == event.perf.type && generic.config == config) return generic.name;
  }
  return short_event_name(event);
}

KnownEvent identify_recorded(const RecordedEvent& event, const PerfHeader& header,
                             const EventTable& table) {
  const auto& [type, config] = event.perf;
  const bool is_generic = type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
  KnownEvent known{&event, generic_name(event)};
  known.is_hardware =
      type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT && type != PERF_TYPE_BREAKPOINT;
  const auto pmu = header.pmus.find(is_generic ? config >> PERF_PMU_TYPE_SHIFT : type);
  if (known.is_hardware && pmu != header.pmus.end()) known.pmu = pmu->second;
  if (is_generic && has_apple_pmu(header)) known.apple = table.find(known.name);
  const bool is_apple_id = known.pmu.empty()
                               ? type == PERF_TYPE_RAW && has_apple_pmu(header)
                               : !is_generic && apple_pmu_named(known.pmu).has_value();
  if (is_apple_id) {
    // The driver drops the bits above the selector.
    const std::uint64_t id = config & ((std::uint64_t{1} << table.chip().selector_bits) - 1);
    known.apple = table.at(EventId{static_cast<std::uint16_t>(id)});
    known.name = known.apple->fixed_counter ? fixed_label(*known.apple->fixed_counter)
                                            : known.apple->label();
  }
  return known;
}

// Whether all the events fit on the counters together. A perf.data does not say whether its events
// were multiplexed, but if they all fit then they were not.
bool fit_at_once(const std::vector<KnownEvent>& events) {
  std::vector<Event> apple;
  std::set<std::string> names;
  std::size_t others = 0;
  for (const KnownEvent& event : events) {
    if (!event.is_hardware) continue;
    if (!names.insert(event.name).second) return false;
    if (event.apple) apple.push_back(*event.apple);
    if (!event.apple && event.name != "cycles" && event.name != "instructions") ++others;
  }
  if (apple.empty()) return others <= kCountersOfAnyPmu;
  const auto is_placed = [](const std::optional<Counter>& counter) { return counter.has_value(); };
  return others == 0 && std::ranges::all_of(first_fit(apple), is_placed);
}

std::string core_of_pmu(const std::string& pmu, const Chip* chip, std::optional<CoreType> core) {
  if (const std::optional<Part> part = apple_pmu_named(pmu)) core = part->core;
  if (pmu == "cpu_core") core = CoreType::Performance;
  if (pmu == "cpu_atom") core = CoreType::Efficiency;
  if (!core) return std::string(kAnyCore);
  return std::string(chip != nullptr ? chip->core_name(*core) : to_string(*core));
}

ProfilePart part_of(const std::vector<KnownEvent>& events, const PerfHeader& header) {
  ProfilePart part{.entry = {ProfileEntry{}}};
  std::vector<SampledEvent>& sampled = part.entry.as<ProfileEntry>().events;
  const bool at_once = fit_at_once(events);
  // Arm's driver accepts a request for precise samples, and ignores it.
  const bool can_be_precise = header.fact("arch") == "x86_64";
  for (const KnownEvent& event : events) {
    const RecordedEvent& recorded = *event.recorded;
    if (std::ranges::count(part.perf_names, recorded.name) > 0) continue;
    part.perf_names.push_back(recorded.name);
    SampledEvent& one = sampled.emplace_back(SampledEvent{event.name, recorded.period});
    if (event.is_hardware && !(recorded.precise && can_be_precise))
      one.timing = SampleTiming::Skids;
    if (!recorded.overflows) one.timing = SampleTiming::Borrowed;
    // `perf script` tells events apart only by their names, so two with the same name are merged
    // and get no pass.
    const auto has_its_name = [&](const KnownEvent& other) {
      return other.recorded->name == recorded.name;
    };
    if (event.is_hardware && std::ranges::count_if(events, has_its_name) == 1)
      one.pass = at_once ? std::optional<std::size_t>(0) : recorded.group;
  }
  return part;
}

}  // namespace

const Chip* recorded_chip(const PerfHeader& header) {
  const std::uint64_t midr =
      header.fact("arch") == "aarch64" ? parse_hex(header.fact("cpuid")).value_or(0) : 0;
  if (const std::optional<Part> part = identify_part(midr)) return part->chip;
  for (const auto& [type, name] : header.pmus) {
    if (const std::optional<Part> part = apple_pmu_named(name)) return part->chip;
  }
  return is_apple_midr(midr) ? &unknown_chip() : nullptr;
}

std::vector<ProfilePart> recorded_parts(const PerfHeader& header, const Chip* chip,
                                        std::optional<CoreType> core, const EventTable& table) {
  std::vector<std::pair<std::string, KnownEvent>> events;
  std::vector<std::string> cores;
  for (const RecordedEvent& event : header.events) {
    if (event.perf == PerfEvent{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY}) continue;
    const KnownEvent known = identify_recorded(event, header, table);
    const std::string its_core = known.is_hardware ? core_of_pmu(known.pmu, chip, core) : "";
    events.emplace_back(its_core, known);
    if (known.is_hardware && std::ranges::count(cores, its_core) == 0) cores.push_back(its_core);
  }
  if (cores.empty() && !events.empty()) cores.push_back(core_of_pmu("", chip, core));
  std::stable_partition(cores.begin(), cores.end(), [](const std::string& name) {
    return name == to_string(CoreType::Performance) || core_type_of(name) == CoreType::Performance;
  });

  std::vector<ProfilePart> parts;
  for (const std::string& name : cores) {
    std::vector<KnownEvent> own;
    for (const auto& [its_core, event] : events) {
      if (its_core == name || (its_core.empty() && parts.empty())) own.push_back(event);
    }
    ProfilePart& part = parts.emplace_back(part_of(own, header));
    part.source = {.backend = "import",
                   .chip = std::string(chip != nullptr ? chip->name : kOtherChip),
                   .core = name};
  }
  return parts;
}

}  // namespace m1pmu
