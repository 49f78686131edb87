#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/rig.h"
#include "snippet/library.h"

namespace m1pmu {

// The events of -e, or else of the snippet's `events` directive, or else `defaults`.
std::vector<Event> choose_events(const EventTable& table, const std::optional<std::string>& asked,
                                 const Snippet& snippet, const std::vector<Event>& defaults);

// Counts the events `samples` times each, over as many passes as they need.
void count_events(Rig& rig, Variant variant, std::span<const Event> events, int samples,
                  Counts& counts);

// The harness's own share of those events.
Counts count_harness(Rig& rig, std::span<const Event> events, int samples);

struct MeasureOptions {
  std::optional<std::string> events;
  int samples = 15;
  Side side = Side::Real;
};

// A snippet from the command line: `code` and `setup` are instructions joined by ';'.
FoundSnippet inline_snippet(const std::string& code, const std::string& setup);

// Counts one side of a snippet, and the harness's share.
void measure_snippet(const Lab& lab, const MeasureOptions& options, const Snippet& snippet,
                     Entry& entry);

}  // namespace m1pmu
