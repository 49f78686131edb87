#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/metrics/metrics.h"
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
  std::optional<TimelinePoint> last;  // cumulative in either view
};

enum class TimelineView { Cumulative, PerCycle };

struct TimelineResult {
  std::string name;
  std::optional<Failure> failure;
  TimelineView view = TimelineView::Cumulative;
  std::uint64_t runs = 0;
  double repetitions = 1;  // in one run
  std::vector<TimelineSeries> series;
  const Entry* entry = nullptr;
  // Metrics of the events' means: at each cycle in the timeline's view, and of the totals at the
  // last cycle.
  std::map<std::int64_t, MetricReport> metrics;
  std::optional<MetricReport> last_metrics;
};

// Stands for the cycle of a measurement whose counters were not stopped before the run's end.
inline constexpr std::int64_t kWholeRun = std::int64_t{1} << 40;

// The cycles of the longest run, leaving out runs that a disturbance made far longer than most.
std::int64_t longest_run(const Samples& cycles);

// An entry of kind Timeline.
TimelineResult analyze_timeline(const Entry& entry, const EventTable& table,
                                TimelineView view = TimelineView::Cumulative);
void add_timeline_metrics(TimelineResult& timeline, const MetricEvaluator& metrics,
                          const EventTable& table);

}  // namespace m1pmu
