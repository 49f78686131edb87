// The keys are those that hashintel/hash (libs/darwin-kperf) and cyyself/m1-pmu-gen read.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "chip/published.h"
#include "import/events/event_list.h"
#include "import/events/property_list.h"

namespace m1pmu {
namespace {

constexpr auto kChipsByKpepName =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"a14", "m1"},
                                                                  {"a15", "m2"},
                                                                  {"as1", "m3"},
                                                                  {"as3", "m3"},
                                                                  {"as4", "m4"},
                                                                  {"as4-1", "m4"},
                                                                  {"as5", "m5"}});

// macOS keeps the files for Intel's processors in the same folder.
EventList identify_kpep(const Property& root, const Property& cpu) {
  const std::optional<Property> architecture = cpu.find("architecture");
  if (architecture && !architecture->text().starts_with("arm")) {
    architecture->refuse(fmt::format(
        "the file is for a processor of kind {}, not for Apple silicon. M1's is a14.plist, M2's "
        "a15.plist, and those of later chips start with \"as\"",
        quote(architecture->text())));
  }
  const std::optional<Property> name = root.find("name");
  if (!name) return {};
  for (const auto& [kpep, chip] : kChipsByKpepName) {
    if (name->text() == kpep) return {.chip = &find_chip(chip)};
  }
  return {.unknown_kpep = name->text()};
}

CounterMask kpep_counters(const Property& mask) {
  const std::uint64_t bits = mask.integer();
  if (bits >> kCounterCount != 0 || (bits & kProgrammableCounters.bits) == 0) {
    mask.refuse(fmt::format("{:#x} is not a mask of the counters 2 to 9", bits));
  }
  return CounterMask{static_cast<std::uint16_t>(bits)} & kProgrammableCounters;
}

ListedEvent kpep_event(const Property& entry, const Property& number, CounterMask any) {
  const std::uint64_t id = number.integer();
  if (why_not_selectable(id, unknown_chip())) {
    number.refuse(fmt::format("{:#x} is not an event id from 0x01 to 0xffff", id));
  }
  if (const std::optional<std::string> why = why_not_a_name(entry.name())) entry.refuse(*why);
  const std::optional<Property> mask = entry.find("counters_mask");
  const std::optional<Property> description = entry.find("description");
  return {.event = {.id = {static_cast<std::uint16_t>(id)},
                    .name = entry.name(),
                    .counters = mask ? kpep_counters(*mask) : any,
                    .counters_known = true,
                    .fixed_counter = fixed_counter_of(entry.name()),
                    .description = description ? description->text() : ""},
          .key = number.key()};
}

// FIXED_CYCLES and FIXED_INSTRUCTIONS have no id. Their `fallback` names the programmable event
// that counts the same, which is marked here with the fixed counter.
void mark_kpep_fallback(const Property& entry, EventList& list) {
  const std::optional<Property> counter = entry.find("fixed_counter");
  const std::optional<Property> fallback = entry.find("fallback");
  if (!counter) return;
  if (counter->integer() >= kFirstProgrammable) counter->refuse("expected 0 or 1");
  for (ListedEvent& listed : list.events) {
    if (fallback && listed.event.name == fallback->text()) {
      listed.event.fixed_counter = static_cast<Counter>(counter->integer());
    }
  }
}

}  // namespace

EventList parse_kpep(std::string_view bytes, const std::string& file) {
  const Property root = Property::parse(bytes, file);
  const Property cpu = root.at("system").at("cpu");
  EventList list = identify_kpep(root, cpu);
  const std::optional<Property> configurable = cpu.find("config_counters");
  const CounterMask any = configurable ? kpep_counters(*configurable) : kProgrammableCounters;

  const std::vector<Property> entries = cpu.at("events").children();
  for (const Property& entry : entries) {
    const std::optional<Property> number = entry.find("number");
    const bool selects_nothing = number && number->integer() == 0;
    if (number && !selects_nothing) list.events.push_back(kpep_event(entry, *number, any));
  }
  for (const Property& entry : entries) mark_kpep_fallback(entry, list);
  // A file with 16-bit ids that names no known chip is of a new one. It must not be taken for M1's,
  // and inherit its names.
  const auto wide = [](const ListedEvent& listed) { return listed.event.id.value > 0xff; };
  if (!list.chip && std::any_of(list.events.begin(), list.events.end(), wide)) {
    list.chip = &unknown_chip();
  }
  return list;
}

}  // namespace m1pmu
