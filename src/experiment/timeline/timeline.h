#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backend/options.h"
#include "experiment/runner/progress.h"
#include "experiment/runner/snippet_runner.h"
#include "host/topology.h"

namespace m1pmu {

struct TimelineOptions {
  std::optional<std::string> events;
  std::vector<std::int64_t> cycles;  // the points, in rising order; empty for a whole run
  int samples = 9;                   // at each cycle
  Progress progress;
};

// The cycles of LO:HI or LO:HI:STEP. Throws Usage.
std::vector<std::int64_t> parse_timeline_cycles(const std::string& range);

// The backend to open. On Apple silicon `auto` means native, as perf cannot freeze the counters.
// The freeze could hang the machine, so this throws Usage, before any register is written, if
// `experimental` is not set or the chip is unknown.
BackendKind choose_timeline_backend(BackendKind asked, const Topology& machine, bool experimental);

// Tests that an overflow of the cycle counter stops the other counters, by running code that lasts
// far longer than the preloaded cycles. Returns what it saw as a failure, unless they stop near the
// overflow. Throws Usage, before any run, for an unknown chip.
std::optional<Failure> test_freeze(const RunContext& context);

// Counts the real side of a snippet up to each of the cycles. For each, it preloads the cycle
// counter to overflow at that cycle, which freezes the other counters. A run is one repetition,
// unless the snippet sets `unroll` or `iterations`.
void time_snippet(const RunContext& context, const TimelineOptions& options, const Snippet& snippet,
                  Entry& entry);

// What a timeline runs: the real side, and one repetition unless the snippet says otherwise.
Snippet real_side_once(Snippet snippet);

}  // namespace m1pmu
