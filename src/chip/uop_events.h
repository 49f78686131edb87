#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "chip/events.h"

namespace m1pmu {

// Where in the core the uops of each unit are counted. The two differ: an add with a shifted
// operand is mapped once and issued twice.
enum class UopStage { Issued, Mapped };

std::string_view to_string(UopStage stage);

// The events that count an instruction's uops. One that is not known for the chip is absent.
struct UopEvents {
  std::optional<Event> retired;
  std::optional<Event> integer;
  std::optional<Event> memory;
  std::optional<Event> simd;
  UopStage stage = UopStage::Mapped;  // of the last three

  // Those that are present.
  std::vector<Event> list() const;
};

// Only M1 is known to have events for each unit's issued uops. For other chips this gives Apple's
// MAP_*_UOP events, whether those names are built in, from --db or inferred.
UopEvents uop_events(const EventTable& table);

}  // namespace m1pmu
