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
  std::vector<std::int64_t> cycles;  // rising; by default all of a run
  int samples = 9;                   // at each cycle
  Progress progress;
};

// The cycles of LO:HI or LO:HI:STEP. Throws Usage.
std::vector<std::int64_t> parse_timeline_cycles(const std::string& range);

// The backend to open: on Apple silicon `auto` means native, as perf cannot freeze. Throws Usage,
// before any register is written, rather than try the freeze on silicon without consent or on a
// part that is in no table.
BackendKind choose_timeline_backend(BackendKind asked, const Topology& machine, bool experimental);

// Runs code that is far longer than the preloaded cycles. Says what it saw, unless the other
// counters stop near the overflow. Throws Usage, before any run, for a part that is in no table.
std::optional<Failure> test_freeze(const RunContext& context);

// Counts the real side of a snippet up to each cycle. A run is one repetition, unless the snippet
// sets `unroll` or `iterations`.
void time_snippet(const RunContext& context, const TimelineOptions& options, const Snippet& snippet,
                  Entry& entry);

// What a timeline runs: the real side, and one repetition unless the snippet says otherwise.
Snippet real_side_once(Snippet snippet);

}  // namespace m1pmu
