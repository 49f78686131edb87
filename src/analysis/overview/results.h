#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/annotation/diagnosis.h"
#include "analysis/curves/scan.h"
#include "analysis/curves/timeline.h"
#include "analysis/gates/code_baseline.h"
#include "analysis/metrics/metrics.h"
#include "analysis/pairs/conflicts.h"
#include "analysis/pairs/event_map.h"
#include "analysis/profile/profile.h"
#include "analysis/programs/stat.h"
#include "analysis/rates/measured.h"

namespace m1pmu {

// What is asked of a recording. With no pair and no scan, that is every result that it holds.
struct Questions {
  std::vector<std::string> pairs;  // each a recorded pair's name, or REAL:FAKE
  std::vector<std::string> scans;  // prefixes
  std::vector<Event> events;       // unless empty, the only ones to show
  TimelineView view = TimelineView::Cumulative;
  // The shares and ratios to work out. If it is empty, each entry gets those that it asked for.
  std::vector<std::string> metrics;
  std::vector<std::string> plotted;  // as ScanEntry::plotted

  bool asks_everything() const { return pairs.empty() && scans.empty(); }
  ScanQuestions of_scans() const { return {events, metrics, plotted}; }
};

struct MeasureResult {
  const Entry* entry;
  Measured measured;  // empty if the entry failed
  std::optional<MetricReport> metrics;
  bool imported = false;  // the counts are another tool's totals, with no repetitions
  std::optional<Diagnosis> diagnosis;

  // add_comparisons() sets these three.
  std::optional<std::size_t> comparison;
  const Entry* ratio_to = nullptr;
  std::optional<double> ratio;     // of the cycles to those of `ratio_to`, per element with --per
  std::optional<ResultGate> gate;  // with --baseline

  // The elements in a repetition, as --per gives them; 0 without it.
  std::uint64_t elements() const {
    return entry->measurements.empty() ? 0 : entry->measurements.front().elements;
  }
  // Converts a figure per repetition to what is printed: per element with --per, or else unchanged.
  std::optional<double> shown(std::optional<double> figure) const {
    return figure && elements() != 0 ? *figure / static_cast<double>(elements()) : figure;
  }
};

// The metrics of a measurement that has no result of its own: a side of a pair, a point of a scan,
// or a published reading.
struct MeasurementMetrics {
  const Measurement* measurement;
  MetricReport report;
};

// Results of every kind. They may not outlive the recording, nor be copied: `map` points into
// `pairs`.
struct Results {
  std::vector<PairResult> pairs;
  std::vector<MappedEvent> map;     // the pairs again, by event
  std::vector<Conflict> conflicts;  // between the pairs and the event table
  std::vector<MeasureResult> measured;
  std::vector<ScanResult> scans;
  std::vector<TimelineResult> timelines;
  std::vector<MeasurementMetrics> metrics;
  std::optional<StatSummary> programs;
  std::vector<ProfileResult> profiles;
  // Published readings give a result only when they are named as a pair or a scan.
  std::vector<const Entry*> readings;
  std::vector<std::string> warnings;

  bool any_failure() const;
  bool only_programs() const;
  bool only_measured() const;
};

// Throws Usage.
Results analyze_recording(const Recording& recording, const EventTable& table,
                          const Questions& questions = {});

}  // namespace m1pmu
