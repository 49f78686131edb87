#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/curves/knees.h"
#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

struct ScanPoint {
  std::int64_t at = 0;
  std::optional<Failure> failure;
  std::vector<std::optional<Rate>> rates;  // of each of the scan's events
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
  std::vector<Knee> knees;        // of the first event
  // The same, and also any change that only one point shows: the places to measure next.
  std::vector<Knee> possible_knees;
  // The N at which the first event's 20th percentile is well below its median. If there are any,
  // all rates are 20th percentiles; otherwise they are medians.
  std::vector<std::int64_t> runs_disagree_at;
  const Entry* entry = nullptr;  // null for a curve of imported readings

  // The points at which an event, given by its place in `events`, was counted.
  std::vector<CurvePoint> curve(std::size_t event) const;
  // The knee just after which the first event rises most.
  std::optional<Knee> main_knee() const;
  // Whether the scan or any of its points failed.
  bool any_failure() const;
};

// For an entry of kind Scan. `asked`, unless it is empty, replaces the events that it recorded.
ScanResult analyze_scan(const Entry& entry, const EventTable& table,
                        const std::vector<Event>& asked = {});

// The scan named PREFIX, or else the measurements named PREFIX_N as a curve. If there is neither,
// the result has failed and names the nearest prefixes.
ScanResult analyze_named_scan(const Recording& recording, const std::string& prefix,
                              const EventTable& table, const std::vector<Event>& asked);

}  // namespace m1pmu
