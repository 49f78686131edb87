#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// The core whose counts a row rests on. What is not known of it is empty.
struct CoreOfRow {
  std::string name;                   // a Chip::core_name()
  std::optional<std::uint64_t> midr;  // only of a chip that is in no table
  std::string scramble;               // of a simulated chip: "7 of m1"

  bool operator==(const CoreOfRow&) const = default;
};

struct ListedEvent {
  Event event;
  const Chip* chip = nullptr;  // set where one file lists several chips
  std::string key;             // where a property list holds it
  std::optional<int> line;     // where a spreadsheet does
  std::optional<CoreOfRow> core;
};

// What one file says of events.
struct EventList {
  const Chip* chip = nullptr;  // null if the file does not say
  std::string unknown_kpep;    // the name that a kpep file gives a chip that is in no table
  std::vector<ListedEvent> events;
  std::vector<std::string> warnings;
};

// Both throw Recording, with the key or the line.
EventList parse_kpep(std::string_view bytes, const std::string& file);
EventList parse_event_spreadsheet(std::string_view text, const std::string& file);

// Throws Recording, and leaves the table as it was, if the list does not suit its chip.
// Returns what the user should be warned of.
std::vector<std::string> merge_event_list(EventTable& table, EventList list,
                                          const std::string& file);

// Why an event with this name could not be asked for or exported; nothing if it could.
std::optional<std::string> why_not_a_name(std::string_view name);

}  // namespace m1pmu
