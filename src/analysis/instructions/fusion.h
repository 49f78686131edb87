#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "chip/events.h"
#include "chip/unit.h"
#include "recording/recording.h"

// Which pairs issue as one uop, and which instructions never issue, from the entries that `table
// --fusion` records. Nothing here may outlive the recording.
//
// A pair runs among fillers: independent instructions that keep every pipe of one unit busy. It is
// run together, apart (with a filler between the two) and left out. It fuses if it issues one uop
// fewer together than apart. A single instruction is compared with the fillers alone.
//
// Uops are counted by SCHEDULE_UOP if the chip has a name for it. Otherwise they are worked out
// from cycles, since with every pipe busy each uop adds the same time. A "lighter" test, with a nop
// for one filler, checks that one uop really shows in the time.
namespace m1pmu {

// What the tests with one set of fillers show, in uops for each copy.
struct FusionReading {
  ExecutionUnit unit = ExecutionUnit::Integer;
  unsigned fillers = 0;
  bool counted = false;  // by the event, and not by timing
  double uops = 0;       // issued by the pair kept apart, or by the single instruction
  double saved = 0;      // how many fewer the pair issues together
  std::string doubt;     // why it decides nothing; empty if it does
};

struct FusionRow {
  const Entry* entry = nullptr;
  // Whether the pair issues as one uop, or the one instruction never issues. Nothing if the counts
  // do not decide.
  std::optional<bool> holds;
  std::optional<FusionReading> basis;  // the reading that decided `holds`
  std::string reason;                  // why it is undecided, or what is remarkable
  std::vector<FusionReading> readings;

  const FusionEntry& subject() const { return entry->as<FusionEntry>(); }
};

struct FusionTable {
  std::vector<FusionRow> pairs;
  std::vector<FusionRow> singles;
  std::optional<Event> event;  // the event that counts issued uops

  bool empty() const { return pairs.empty() && singles.empty(); }
  bool any_failure() const;
};

// The event that counts issued uops. Returns nothing if the table has no name for it.
std::optional<Event> issue_event(const EventTable& events);

// The units whose pipes these instructions may take. The event is counted among fillers of the
// first of them.
std::vector<ExecutionUnit> units_to_time(std::span<const std::uint32_t> code);

// Whether the entry's timings so far show one uop of this unit disappearing, when the pair is put
// together or the single instruction is left out. Returns nothing until two numbers of fillers
// agree.
std::optional<bool> timing_shows_uop(const Entry& entry, ExecutionUnit unit);

FusionTable analyze_fusion(const Recording& recording, const EventTable& events);

}  // namespace m1pmu
