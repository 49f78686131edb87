#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/knees.h"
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

  // The points at which an event, given by its place in `events`, was counted.
  std::vector<CurvePoint> curve(std::size_t event) const;
  // The knee at which the first event rises most.
  std::optional<Knee> main_knee() const;
  // Whether the scan or any of its points failed.
  bool any_failure() const;
};

// An entry of kind Scan, in which a measurement with no N is the share of the harness in the points
// that follow it. `asked`, unless it is empty, stands in for the events that it recorded.
ScanResult analyze_scan(const Entry& entry, const EventTable& table,
                        const std::vector<Event>& asked = {});

// The scan named PREFIX, or else the measurements named PREFIX_N as a curve. If there is neither,
// the result has failed and names the nearest prefixes.
ScanResult analyze_named_scan(const Recording& recording, const std::string& prefix,
                              const EventTable& table, const std::vector<Event>& asked);

}  // namespace m1pmu
