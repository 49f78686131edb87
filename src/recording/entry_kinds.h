#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "recording/annotation.h"
#include "recording/profile.h"

// The kinds of entry, each with the fields that only it has. Their kName strings are part of the
// file format. A new kind needs no new version of the format, since earlier readers skip kinds that
// they do not know.
namespace m1pmu {

// Raw counts, one for each run.
using Samples = std::vector<std::uint64_t>;

// What the user asked to have counted.
struct AskedFor {
  std::vector<std::string> events;   // Event::label() of each, in order
  std::vector<std::string> metrics;  // by name

  bool operator==(const AskedFor&) const = default;
};

// Which ids of a 16-bit selector count anything.
struct SurveyEntry {
  static constexpr std::string_view kName = "survey";

  bool operator==(const SurveyEntry&) const = default;
};

// A timing control, whose two sides do the same work at different speeds.
struct ControlEntry {
  static constexpr std::string_view kName = "control";
  std::vector<std::string> ids;  // those that the sweep was narrowed to; empty if it had them all

  bool operator==(const ControlEntry&) const = default;
};

// A swept pair, with the real side's measurement and then the fake side's. Its `events` are those
// that its snippet is meant to raise.
struct PairEntry : AskedFor {
  static constexpr std::string_view kName = "pair";

  bool operator==(const PairEntry&) const = default;
};

// One measurement, from `measure` or from another tool.
struct SingleEntry : AskedFor {
  static constexpr std::string_view kName = "single";
  std::optional<Annotation> annotation;

  bool operator==(const SingleEntry&) const = default;
};

// A measurement for each value of a parameter.
struct ScanEntry : AskedFor {
  static constexpr std::string_view kName = "scan";
  std::string parameter;  // the one that varies
  std::string unit;       // of that parameter: "bytes", "entries"; may be empty
  // Its events and metrics in the order asked for, without the events that only a metric needs. It
  // is empty if there is no metric.
  std::vector<std::string> plotted;

  bool operator==(const ScanEntry&) const = default;
};

// A measurement for each cycle.
struct TimelineEntry : AskedFor {
  static constexpr std::string_view kName = "timeline";

  bool operator==(const TimelineEntry&) const = default;
};

// The tests of one instruction, from `table` or from an imported page.
struct FormEntry {
  static constexpr std::string_view kName = "form";
  std::string mnemonic;

  bool operator==(const FormEntry&) const = default;
};

// Timings of the blockers, alone and mixed, from which the core's pipes are found. A blocker is an
// instruction whose copies keep a set of pipes full.
struct BlockersEntry {
  static constexpr std::string_view kName = "blockers";

  bool operator==(const BlockersEntry&) const = default;
};

// Whether two instructions issue as one uop, or whether one issues at all.
struct FusionEntry {
  static constexpr std::string_view kName = "fusion";
  std::vector<std::uint32_t> code;  // the one or two instructions; empty if they did not assemble
  std::string known;                // for people: what is published of them, and by whom

  bool operator==(const FusionEntry&) const = default;
};

// A published measurement of every event.
struct ReadingEntry {
  static constexpr std::string_view kName = "reading";
  std::string family;  // shared by the variants of one test

  bool operator==(const ReadingEntry&) const = default;
};

// One thing that `stat` measured over the runs of a program.
struct ProgramSeries {
  std::string name;  // "wall_time", or an event as it was asked for
  std::string unit;  // "ns" or "bytes"; empty for a count
  Samples samples;
  double time_wanted = 0;   // for an event, the nanoseconds for which the program ran
  double time_counted = 0;  // the nanoseconds of those in which the event was counted

  bool operator==(const ProgramSeries&) const = default;
};

// The state of the machine during a program's runs, which lets them be compared with runs of
// another occasion. Each series has a value for each run, and times are in nanoseconds. It is empty
// in the recordings of release 1.1.0.
struct RunConditions {
  Samples asleep;    // how long none of its tasks could run, as far as sampling saw
  Samples awake;     // how long any was running or waiting for a CPU
  Samples runnable;  // `awake`, weighted by the number of CPUs that they could have used
  Samples wakeups;   // how often its tasks went to sleep
  std::map<std::string, Samples> reference;  // the CPU time of each fixed workload, after the run

  bool operator==(const RunConditions&) const = default;
};

// A command of `stat`. It has no measurements.
struct ProgramEntry {
  static constexpr std::string_view kName = "program";
  std::vector<std::string> metrics;
  std::vector<ProgramSeries> series;
  RunConditions conditions;

  bool operator==(const ProgramEntry&) const = default;
};

using EntryKind =
    std::variant<SingleEntry, SurveyEntry, ControlEntry, PairEntry, ScanEntry, TimelineEntry,
                 FormEntry, BlockersEntry, ReadingEntry, ProgramEntry, FusionEntry, ProfileEntry>;

std::string_view name_of(const EntryKind& kind);
std::optional<EntryKind> entry_kind_named(std::string_view name);

// The events and metrics that the user asked for. Empty for a kind that has no such list.
const AskedFor& asked_for(const EntryKind& kind);
// A form's mnemonic or a reading's family. Empty for any other kind.
std::string family_of(const EntryKind& kind);

}  // namespace m1pmu
