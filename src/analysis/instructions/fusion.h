#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "chip/events.h"
#include "chip/unit.h"
#include "recording/recording.h"

// Which pairs issue as one uop, and which instructions never issue, from the entries that
// `table --fusion` records. docs/fusion.md has the method. Nothing here may outlive the recording.
namespace m1pmu {

// What the tests with one set of fillers show, in uops for each copy.
struct FusionReading {
  ExecutionUnit unit = ExecutionUnit::Integer;
  unsigned fillers = 0;
  bool counted = false;  // by the event, and not by timing
  double uops = 0;       // of the pair kept apart, or of the one instruction
  double saved = 0;      // by putting the pair together
  std::string doubt;     // why it decides nothing; empty if it does
};

struct FusionRow {
  const Entry* entry = nullptr;
  // Whether the pair issues as one uop, or the one instruction never issues. Nothing if the counts
  // do not decide.
  std::optional<bool> holds;
  std::optional<FusionReading> basis;  // the reading behind that
  std::string reason;                  // why it is undecided, or what is remarkable
  std::vector<FusionReading> readings;

  const FusionEntry& subject() const { return entry->as<FusionEntry>(); }
};

struct FusionTable {
  std::vector<FusionRow> pairs;
  std::vector<FusionRow> singles;
  std::optional<Event> event;  // that counts issued uops

  bool empty() const { return pairs.empty() && singles.empty(); }
  bool any_failure() const;
};

// Nothing if the table has no name for it.
std::optional<Event> issue_event(const EventTable& events);

// The units whose pipes these instructions may take. The event is counted with the first.
std::vector<ExecutionUnit> units_to_time(std::span<const std::uint32_t> code);

// Whether an entry's timings so far show a uop of this unit going: by fusion, or with the one
// instruction left out. Nothing until two sets of fillers agree.
std::optional<bool> timing_shows_uop(const Entry& entry, ExecutionUnit unit);

FusionTable analyze_fusion(const Recording& recording, const EventTable& events);

}  // namespace m1pmu
