#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

struct TimelinePoint {
  std::int64_t cycle = 0;  // as measured, not as asked for
  double min = 0;
  double mean = 0;
  double max = 0;
};

struct TimelineSeries {
  Event event;
  std::vector<TimelinePoint> points;
};

enum class TimelineView { Cumulative, PerCycle };

struct TimelineResult {
  std::string name;
  std::optional<Failure> failure;
  TimelineView view = TimelineView::Cumulative;
  std::uint64_t runs = 0;
  double repetitions = 1;  // in one run
  std::vector<TimelineSeries> series;
};

// An entry of kind Timeline.
TimelineResult analyze_timeline(const Entry& entry, const EventTable& table,
                                TimelineView view = TimelineView::Cumulative);

}  // namespace m1pmu
