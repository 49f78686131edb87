#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// The core on which a row was measured or inferred. A field that is not known is empty.
struct CoreOfRow {
  std::string name;                   // a Chip::core_name()
  std::optional<std::uint64_t> midr;  // only of a chip that is in no table
  std::string scramble;               // of a simulated chip: "7 of m1"

  bool operator==(const CoreOfRow&) const = default;
};

struct ListedEvent {
  Event event;
  const Chip* chip = nullptr;  // set where one file lists several chips
  std::string key;             // its key, if it came from a property list
  std::optional<int> line;     // its line, if it came from a spreadsheet
  std::optional<CoreOfRow> core;
};

// What one file says of events.
struct EventList {
  const Chip* chip = nullptr;  // null if the file does not say
  std::string unknown_kpep;    // the chip's name in a kpep file, if m1pmu does not know it
  std::vector<ListedEvent> events;
  std::vector<std::string> warnings;
};

// Both throw Recording, with the key or the line.
EventList parse_kpep(std::string_view bytes, const std::string& file);
EventList parse_event_spreadsheet(std::string_view text, const std::string& file);

// Adds the list's events to the table, and returns warnings for the user. Throws Recording, and
// leaves the table as it was, if the list does not suit the table's chip.
std::vector<std::string> merge_event_list(EventTable& table, EventList list,
                                          const std::string& file);

// Why this cannot be an event's name, because it could not be asked for or exported. Returns
// nothing if it is a valid name.
std::optional<std::string> why_not_a_name(std::string_view name);

}  // namespace m1pmu
