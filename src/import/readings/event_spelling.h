#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "chip/events.h"

namespace m1pmu {

// An event as another tool's file spells it.
struct SpeltEvent {
  std::string label;             // for AskedFor::events: "cycles", "instructions" or an id
  std::optional<CoreType> core;  // if the spelling names perf's PMU
  bool user_only = false;        // perf's modifier u
};

// Nothing unless it is an event of the table, in any spelling.
std::optional<SpeltEvent> read_spelling(std::string_view spelling, const EventTable& table);

// The Apple PMU in a spelling such as "apple_firestorm_pmu/rbf/u". Its chip is unknown_chip() if
// the name shows only the type of core.
std::optional<Part> pmu_of_spelling(std::string_view spelling);

// "cycles" or "instructions"
std::string fixed_label(Counter counter);

}  // namespace m1pmu
