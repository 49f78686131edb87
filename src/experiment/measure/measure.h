#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/runner/snippet_runner.h"
#include "snippet/input/library.h"

namespace m1pmu {

// The events of -e, or else of the snippet's `events` directive, or else `defaults`.
std::vector<Event> choose_events(const EventTable& table, const std::optional<std::string>& asked,
                                 const Snippet& snippet, const std::vector<Event>& defaults);

// The events, each with the counters that it can use here. Where the table only guesses those, the
// real side is run with the event on every counter, since a wrong counter reads zero.
std::vector<Event> find_counters(SnippetRunner& runner, std::span<const Event> events);

// Counts the events `samples` times each, over as many passes as they need.
void count_events(SnippetRunner& runner, Variant variant, std::span<const Event> events,
                  int samples, Counts& counts);

// The baseline of those events.
Counts count_harness(SnippetRunner& runner, std::span<const Event> events, int samples);

struct MeasureOptions {
  std::optional<std::string> events;
  bool topdown = false;  // counts the events of the shares and ratios too
  int samples = 15;
  Side side = Side::Real;
};

// Makes it the real side and leaves the other out, so that it can neither fail nor disturb the
// caches. Throws Syntax if there is no such side.
void keep_side(Snippet& snippet, Side side);

// Counts one side of a snippet, and its baseline.
void measure_snippet(const RunContext& context, const MeasureOptions& options,
                     const Snippet& snippet, Entry& entry);

}  // namespace m1pmu
