#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/pairs.h"
#include "analysis/scan.h"
#include "analysis/timeline.h"

namespace m1pmu {

// What to draw from a recording. With no pair and no scan it is every result that it holds.
struct Questions {
  std::vector<std::string> pairs;  // REAL:FAKE
  std::vector<std::string> scans;  // prefixes
  std::vector<Event> events;       // unless empty, the only ones to show
  TimelineView view = TimelineView::Cumulative;
};

// Results of every kind. It may not outlive the recording.
struct Findings {
  std::vector<PairResult> pairs;
  std::vector<const Entry*> measured;  // by `measure`
  std::vector<ScanResult> scans;
  std::vector<TimelineResult> timelines;
  // Imported readings are no results by themselves: these are there to compare.
  std::vector<const Entry*> readings;
  std::vector<std::string> warnings;

  bool any_failure() const;
};

// Throws Usage.
Findings draw_findings(const Recording& recording, const EventTable& table,
                       const Questions& questions = {});

}  // namespace m1pmu
