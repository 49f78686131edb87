#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "chip/counters.h"
#include "recording/id_set.h"

namespace m1pmu {

// Where counts came from.
struct Source {
  std::string backend;  // "native", "perf", "sim" or "import"
  std::string chip;     // Chip::name
  std::string core;     // Chip::core_name()
  std::string credit;   // for an import: who took the readings, and where they are published
  std::uint64_t seed = 0;
  std::map<std::string, std::string> machine;  // MIDR, kernel, CPU; the sim's settings

  bool simulated() const { return backend == "sim"; }
  bool operator==(const Source&) const = default;
};

// Raw counts, one a run.
using Samples = std::vector<std::uint64_t>;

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
  // Ids that were read on every counter. One that has no series here was zero wherever it was read.
  IdSet swept;

  // Whether the event was read at all. "Not measured" is never 0.
  bool measured(EventId event) const;
  // The samples of one event on one counter; a series is added if there is none.
  Samples& samples_of(EventId event, std::optional<Counter> counter);
  bool operator==(const Counts&) const = default;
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
  // What published readings say of themselves.
  std::string test;          // "uops", "throughput", "Latency 1->2"
  std::string setup;         // uncounted code before each run
  std::string loop;          // the kind of loop, whose share is in the counts; empty if none
  std::uint64_t turns = 0;   // of that loop, in one run
  std::uint64_t copies = 1;  // of the instruction under test, in one repetition
  double chain_cycles = 0;   // the latency of helper instructions, in one repetition

  bool operator==(const Measurement&) const = default;
};

enum class EntryKind {
  Survey,    // which ids of a 16-bit selector count anything
  Control,   // the same work at different speeds
  Pair,      // the real side, then the fake one
  Single,    // `measure`, or an imported page or folder
  Scan,      // a measurement for each N
  Timeline,  // a measurement for each cycle
};

// The names are part of the format.
std::string_view to_string(EntryKind kind);
std::optional<EntryKind> parse_entry_kind(std::string_view name);

// One result, and one line of a recording: it is there whole or not at all.
struct Entry {
  EntryKind kind = EntryKind::Single;
  std::string name;
  std::string text;    // the snippet's file, or a page's title
  std::string family;  // shared by imported variants of one thing: a page's mnemonic
  std::map<std::string, std::int64_t> parameters;
  std::string parameter;            // the one that a scan varies
  std::string unit;                 // of that parameter: "bytes", "entries"; may be empty
  double expect = 1;                // events per repetition
  std::vector<std::string> events;  // Event::label() of each one asked for, in order
  std::uint64_t runs = 0;
  std::uint64_t dropped = 0;  // runs that were disturbed, and taken again
  std::optional<Failure> failure;
  std::vector<Measurement> measurements;
  Counts harness;  // the same window and loop around no code: the harness's own share

  // Which of the recordings joined by `cat` it came from. The reader sets it; it is not stored.
  std::size_t section = 0;

  bool operator==(const Entry&) const = default;
};

// What one core of one machine gave.
struct Recording {
  Source source;
  std::vector<Entry> entries;
};

// A measurement, and the entry that holds it.
struct Located {
  const Entry* entry;
  const Measurement* measurement;
};

// By its exact name.
std::optional<Located> find_measurement(const Recording& recording, std::string_view name);

}  // namespace m1pmu
