#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "chip/chip.h"
#include "chip/counters.h"
#include "sim/model/activity.h"

namespace m1pmu {

// An event counts the sum of its activities.
using NamedMeanings = std::map<std::string_view, std::vector<Activity>>;

// What Apple's names mean. A name that is not here, such as an interrupt's or SME's, stays at zero.
// Where a name leaves room, it follows Firestorm's readings. There are no readings of M2 to M5, so
// the events that they add are wired by their names alone.
NamedMeanings named_meanings(const Chip& chip);

struct UnnamedEvent {
  // The low byte is where a real Firestorm has such an event. The high byte, which only M3 and
  // later use, is made up: it is that of the named events of the same unit.
  std::uint16_t id;
  std::vector<Activity> activities;
  CounterMask counters = kProgrammableCounters;
};

// The events that Apple does not name. One is left out on a chip that has a named event with its
// id.
std::vector<UnnamedEvent> unnamed_meanings();

}  // namespace m1pmu
