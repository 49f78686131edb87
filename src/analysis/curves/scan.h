#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/curves/knees.h"
#include "analysis/metrics/metrics.h"
#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

struct ScanPoint {
  std::int64_t at = 0;
  std::optional<Failure> failure;
  std::vector<std::optional<Rate>> rates;  // of each of the scan's events
  MetricReport metrics;                    // without values if none was asked for
  std::uint64_t elements = 0;              // as Measurement::elements
  std::optional<double> ratio;  // the first curve's value over that of ScanResult::ratio_to
};

// An event or a metric, at the points where it has a value.
struct ScanCurve {
  Event event;  // for a metric, only its name
  std::shared_ptr<const MetricDefinition> metric;
  std::vector<CurvePoint> points;
};

// What to show of a scan. Where one of these is empty, it is as the scan recorded it.
struct ScanQuestions {
  std::vector<Event> events;
  std::vector<std::string> metrics;
  std::vector<std::string> plotted;  // as ScanEntry::plotted, and only with `events`
};

struct ScanResult {
  std::string name;
  std::optional<Failure> failure;
  std::string parameter = "N";
  std::string unit;   // of the parameter; may be empty
  double expect = 1;  // events per repetition
  std::uint64_t runs = 0;
  std::vector<Event> events;      // those asked for, and then cycles
  std::vector<ScanPoint> points;  // sorted by N
  // In the order asked for, and then cycles. An event that only a metric needs has none.
  std::vector<ScanCurve> curves;
  // Knees are found in the first curve as it is shown, so per element with --per. Their rates are
  // per repetition.
  std::vector<Knee> knees;
  // The knees, and also changes that only one point shows. Refinement measures next around these.
  std::vector<Knee> possible_knees;
  // The N at which the first event's 20th percentile is well below its median. If there are any,
  // all rates are 20th percentiles; otherwise they are medians.
  std::vector<std::int64_t> runs_disagree_at;
  const Entry* entry = nullptr;  // null for a curve of imported readings
  bool imported = false;
  // add_comparisons() sets these two.
  std::optional<std::size_t> comparison;
  const Entry* ratio_to = nullptr;

  // The largest number of elements that any point has in a repetition; 0 without --per.
  std::uint64_t elements() const;
  // What a curve's figure at that N is divided by when people are shown it. With --per that is the
  // number of elements, unless the curve is a metric's. Between two points it is interpolated.
  double divisor(const ScanCurve& curve, std::int64_t at) const;
  // The figure after that division; nothing if the curve has no point there.
  std::optional<double> shown_at(const ScanCurve& curve, std::int64_t at) const;
  // The knee after which the first curve rises most, within the next 25% of N.
  std::optional<Knee> main_knee() const;
  // Whether the scan or any of its points failed.
  bool any_failure() const;
};

// For an entry of kind Scan.
ScanResult analyze_scan(const Entry& entry, const EventTable& table, const Source& source,
                        const ScanQuestions& asked = {});

// The scan named PREFIX, or else the measurements named PREFIX_N as a curve. If there is neither,
// the result has failed and names the nearest prefixes.
ScanResult analyze_named_scan(const Recording& recording, const std::string& prefix,
                              const EventTable& table, const ScanQuestions& asked);

}  // namespace m1pmu
