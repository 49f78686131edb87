#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/options.h"
#include "experiment/runner/snippet_runner.h"
#include "snippet/input/library.h"

namespace m1pmu {

// The events of -e, or else those of the snippet's `events` directive, or else `defaults`. It
// records them in `noted`, with the metrics that the list names.
std::vector<Event> choose_events(const EventTable& table, const std::optional<std::string>& asked,
                                 const Snippet& snippet, const std::vector<Event>& defaults,
                                 AskedFor& noted);

// The events, each with the counters that it can use here. If the table only guesses those, they
// are found by running the real side with the event on every counter, since a counter that cannot
// count an event reads zero.
std::vector<Event> find_counters(SnippetRunner& runner, std::span<const Event> events);

inline constexpr int kMeasureSamples = 15;

struct Sampling {
  int samples = kMeasureSamples;
  // Stop early once most runs have given exactly the same counts, since more runs would not move
  // the median.
  bool until_steady = false;
  std::optional<std::uint64_t> repetitions;  // in a run, in place of Target::long_repetitions
};

struct CountedCode {
  Measurement measurement;
  Counts harness;
  std::string typed_call;
};

// Builds the real side with the context's parameters, warms it up, and counts it and its harness.
// This is all of `measure`, and one point of a scan. The entry gets the notes and the runs. `then`
// is called while the code is still loaded.
CountedCode count_code(const RunContext& context, const Snippet& snippet,
                       std::span<const Event> events, const Sampling& sampling, Entry& entry,
                       const std::function<void(SnippetRunner&, const CountedCode&)>& then = {});

struct MeasureOptions {
  std::optional<std::string> events;
  bool topdown = false;  // also count the events of the top-down shares and the ratios
  int samples = kMeasureSamples;
  Side side = Side::Real;
  std::vector<std::string> gated;              // further events and metrics, which a gate needs
  std::optional<BackendOptions> annotated_by;  // see simulator_for()
};

// Makes `side` the real side and removes the other, so that the other can neither fail nor disturb
// the caches. Throws Syntax if there is no such side.
void keep_side(Snippet& snippet, Side side);

// Throws Usage for a mistake in -e, --per or a gate. Checking first reports it once for the
// command, and not as an error of each snippet.
void check_measures(const RunContext& context, const MeasureOptions& options,
                    const std::vector<FoundSnippet>& snippets);

// Counts one side of a snippet, and its baseline.
void measure_snippet(const RunContext& context, const MeasureOptions& options,
                     const Snippet& snippet, Entry& entry);

}  // namespace m1pmu
