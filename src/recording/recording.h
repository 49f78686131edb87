#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "chip/counters.h"
#include "recording/entry_kinds.h"
#include "recording/id_set.h"
#include "recording/test_purpose.h"

namespace m1pmu {

// Where counts came from.
struct Source {
  std::string backend;  // "native", "perf", "sim" or "import"
  std::string chip;     // Chip::name
  std::string core;     // Chip::core_name()
  std::string credit;   // for an import: who took the readings, and where they are published
  std::uint64_t seed = 0;
  std::map<std::string, std::string> machine;  // MIDR, kernel, CPU, governor; simulator settings

  bool simulated() const { return backend == "sim"; }
  bool imported() const { return backend == "import"; }
  bool operator==(const Source&) const = default;
};

struct Series {
  EventId event;
  std::optional<Counter> counter;  // unknown under perf and in imports
  Samples samples;

  bool operator==(const Series&) const = default;
};

// All that was read while one piece of code ran.
struct Counts {
  Samples cycles;  // the fixed counters, which need no id
  Samples instructions;
  std::vector<Series> series;
  // The ids that were read on every counter. One of these that has no series read zero everywhere.
  // An id that is neither here nor in `series` was not measured.
  IdSet swept;

  // Whether the event was read at all. One that was not must never be shown as 0.
  bool measured(EventId event) const;
  // The samples of one event on one counter; a series is added if there is none.
  Samples& samples_of(EventId event, std::optional<Counter> counter);
  bool operator==(const Counts&) const = default;
};

// How the calls of a function followed each other.
enum class CallSpacing {
  Overlapping,
  Alone,   // each had a window of its own, since its input had to be restored
  Fenced,  // kept apart by the barriers of --latency, which the baseline has too
};

struct Measurement {
  std::string name;                 // unique in a recording: "NAME/real", "NAME_128"
  std::string text;                 // one repetition's source, where it is not the entry's
  std::vector<std::uint32_t> code;  // one repetition's machine code; empty if unknown
  double repetitions = 1;           // in one run
  std::optional<std::int64_t> at;   // a scan's N, or a timeline's cycle
  std::optional<Failure> failure;   // a point that failed
  Counts counts;

  // Measurements that share a `control` do the same work at different speeds; empty otherwise.
  std::string control;
  // The next six fields are for a test of an instruction, or a published reading.
  std::string title;         // for people: "uops", "throughput", "Latency 1->2"
  std::string setup;         // uncounted code before each run
  std::string loop;          // the kind of loop, whose share is in the counts; empty if none
  std::uint64_t turns = 0;   // of that loop, in one run
  std::uint64_t copies = 1;  // of the instruction under test, in one repetition
  double chain_cycles = 0;   // the latency of helper instructions, in one repetition

  // The loop's shape is `unroll` repetitions in a row, run `turns` times. `unroll` is 0 if it is
  // not known.
  std::uint64_t unroll = 0;

  // The events whose counts another tool scaled up, by their labels in AskedFor::events. Each has
  // the least fraction of a run for which it was really counted.
  std::map<std::string, double> scaled;
  // Set if another tool counted some events in only some runs. For each event's label, it has the
  // number of the run that each sample came from, in rising order.
  std::map<std::string, std::vector<std::uint64_t>> runs_of;

  // What one repetition does that its code does not show, for parse_amounts(): "load_miss=0.8..1".
  std::string does;

  std::string returned;  // by a function's first call: "8", "2.5", "mem+40"; empty if unknown
  std::optional<CallSpacing> spacing;
  std::uint64_t elements = 0;  // in one repetition, by WhatRan::per; 0 without that

  std::optional<TestPurpose> purpose;  // if it is a test of an instruction

  bool is(TestRole role) const { return purpose && purpose->role == role; }
  bool operator==(const Measurement&) const = default;
};

// What the harness counts by itself: the same window and loop, around no code.
struct Baseline : Counts {
  // The harness was never run alone. Each list holds one estimate that was made from other
  // readings, in place of samples.
  bool estimated = false;
  // A scan's loop can change with N. These are the baselines of the points where it differs from
  // the first point's.
  std::map<std::int64_t, Counts> by_point;
  // A timeline needs to know when in a run the harness's counts occur, so it also has these three.
  Counts window;   // the whole window, with no loop
  Counts opening;  // the window, until the snippet starts
  // The instructions of a whole run, over which the loop's counts are spread.
  Samples run_instructions;

  // The baseline to subtract from one of the entry's measurements.
  const Counts& of(const Measurement& measurement) const;
  bool operator==(const Baseline&) const = default;
};

// Cycles divided by time, over the runs of an entry.
struct ClockRate {
  double mean_hz = 0;
  double lowest_hz = 0;
  double highest_hz = 0;
  std::uint64_t readings = 0;
  // The most memory that a timed run had. A change of clock rate matters only to code that reaches
  // main memory.
  std::uint64_t memory_bytes = 0;

  bool operator==(const ClockRate&) const = default;
};

inline constexpr std::string_view kPlainRepetition = "one pass through the body";

// The code of an entry, as it was built. Imports have none of this.
struct WhatRan {
  std::map<std::string, std::int64_t> parameters;
  // If it is one of several results from lists in --param: its name without the values, and the
  // listed parameters in the order given.
  std::string subject;
  std::vector<std::string> listed;
  std::string per;    // the expression of --per
  double expect = 1;  // events per repetition
  // A hash of what determines the measurement: the machine code of every side, of the set-up and
  // of the support code, the memory, and the snippet's settings. It does not depend on the chip or
  // the backend. Recordings of format 1 have none.
  std::string fingerprint;
  // What compiled a C or C++ file: "command", "version" and "flags".
  std::map<std::string, std::string> compiler;
  std::string call;                      // of a function: "sum(mem, 100)"
  std::string memory;                    // what its arguments point to
  std::string repetition;                // what one repetition is; empty if that was not recorded
  std::vector<std::string> warnings;     // about the code, from when it was built
  std::vector<std::string> assumptions;  // those that were made in order to run it

  bool operator==(const WhatRan&) const = default;
};

// How the runs of an entry went.
struct RunTally {
  std::uint64_t runs = 0;
  std::uint64_t dropped = 0;         // runs that were disturbed, and taken again
  std::uint64_t kept_preempted = 0;  // runs whose counts were kept although they were preempted
  std::optional<ClockRate> clock;

  bool operator==(const RunTally&) const = default;
};

// One result, and one line of a recording. It is written whole or not at all.
struct Entry {
  EntryKind kind;
  std::string name;
  std::string text;  // the snippet's file, or a page's title
  WhatRan ran;
  RunTally tally;
  std::optional<Failure> failure;
  std::vector<Measurement> measurements;
  Baseline harness;
  // Which of the recordings joined by `cat` it came from. The reader sets it; it is not stored.
  std::size_t section = 0;

  // Whether it is of any of these kinds.
  template <typename... Kinds>
  bool is() const {
    return (std::holds_alternative<Kinds>(kind) || ...);
  }
  template <typename Kind>
  const Kind& as() const {
    return std::get<Kind>(kind);
  }
  template <typename Kind>
  Kind& as() {
    return std::get<Kind>(kind);
  }
  // Whether its first measurement is a result by itself, as opposed to a side of a pair or a point
  // of a curve.
  bool stands_alone() const { return is<SingleEntry, FormEntry, BlockersEntry, ReadingEntry>(); }
  bool operator==(const Entry&) const = default;
};

// The results from one core of one machine.
struct Recording {
  Source source;
  std::vector<Entry> entries;

  // The first entry of that kind, or null.
  template <typename Kind>
  const Entry* first() const {
    const auto found = std::ranges::find_if(entries, &Entry::is<Kind>);
    return found == entries.end() ? nullptr : &*found;
  }
  template <typename Kind>
  bool has() const {
    return first<Kind>() != nullptr;
  }
};

// A measurement, and the entry that holds it.
struct Located {
  const Entry* entry;
  const Measurement* measurement;
};

// By its exact name.
std::optional<Located> find_measurement(const Recording& recording, std::string_view name);

}  // namespace m1pmu
