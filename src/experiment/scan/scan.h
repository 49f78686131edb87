#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/runner/progress.h"
#include "experiment/runner/snippet_runner.h"
#include "snippet/input/library.h"

namespace m1pmu {

struct ScanRange {
  std::string parameter;
  std::string values;      // LO:HI:STEP
  bool is_second = false;  // --param has another range, with one scan for each of its values
};

struct ScanOptions {
  std::optional<ScanRange> range;  // by default the snippet's own
  std::optional<std::string> events;
  std::optional<int> samples;  // at each point; scan_sampling() has the default
  bool refine = true;
  // Set for the built-in probes when only their knees are wanted. The simulator then takes fewer
  // and shorter runs.
  bool sizes_only = false;
  Progress progress;
};

// The last NAME=LO:HI:STEP among the values of --param, if there is one. Throws Usage.
std::optional<ScanRange> find_scan_range(std::span<const std::string> parameters);

// Throws Usage or Limit if the command asks for a scan that cannot be run: a wrong range, an
// unknown parameter, too many points or too much memory. An error in a file itself is reported
// later, as that file's result.
void check_scans(const RunContext& context, const ScanOptions& options,
                 const std::vector<FoundSnippet>& snippets);

// Counts the real side at each value of the parameter, and then at further values around each knee.
void scan_snippet(const RunContext& context, const ScanOptions& options, const Snippet& snippet,
                  Entry& entry);

}  // namespace m1pmu
