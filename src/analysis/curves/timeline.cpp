#include "analysis/curves/timeline.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/rates/measured.h"
#include "analysis/rates/rate.h"

namespace m1pmu {
namespace {

// The cycle event on a programmable counter, which was not preloaded, is the clock.
Samples clock_of(const Counts& counts, const EventTable& table) {
  return SeriesIndex(counts).pooled(table.cycles().id);
}

// Real counters now and then spike into the thousands. A rare miss or mispredict adds hundreds at
// most, and is kept.
Samples undisturbed_samples(Samples samples) {
  constexpr double kMost = 0.75;
  constexpr double kFarMore = 3;
  constexpr double kRareMiss = 500;
  const double limit = kFarMore * quantile({samples.begin(), samples.end()}, kMost) + kRareMiss;
  std::erase_if(samples, [&](std::uint64_t count) { return static_cast<double>(count) > limit; });
  return samples;
}

// Unlike a rate, a point keeps the counters that read nothing: early in a run most counts are
// rightly zero.
Samples timeline_samples(const Event& event, const Counts& counts) {
  if (event.fixed_counter == kInstructionCounter) return counts.instructions;
  Samples samples;
  for (const Series& series : counts.series) {
    if (series.event != event.id) continue;
    samples.insert(samples.end(), series.samples.begin(), series.samples.end());
  }
  return samples;
}

double median_sample(const Samples& samples) { return median({samples.begin(), samples.end()}); }

// A run that ended sooner has counted all that it will, so it says nothing of the cycle.
std::int64_t measured_cycle(Samples clock, std::int64_t asked) {
  const std::int64_t longest = longest_run(clock);
  if (asked >= kWholeRun) return longest;
  std::erase_if(clock, [&](std::uint64_t cycles) {
    return static_cast<std::int64_t>(cycles) < std::min(asked, longest);
  });
  return static_cast<std::int64_t>(median_sample(clock));
}

TimelinePoint summarise_samples(std::int64_t cycle, const Samples& samples, double share) {
  const auto net = [&](double count) { return std::max(0.0, count - share); };
  const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
  double sum = 0;
  for (const std::uint64_t sample : samples) sum += net(static_cast<double>(sample));
  return {cycle, net(static_cast<double>(*least)), sum / static_cast<double>(samples.size()),
          net(static_cast<double>(*most))};
}

// What the harness has counted of one event by some point of a run.
class HarnessShare {
 public:
  HarnessShare(const Baseline& harness, const Event& event)
      : whole_(median_sample(timeline_samples(event, harness))),
        opening_(median_sample(timeline_samples(event, harness.opening))),
        loop_(std::max(0.0, whole_ - median_sample(timeline_samples(event, harness.window)))),
        instructions_(median_sample(harness.run_instructions)) {}

  double of_whole_run() const { return whole_; }

  // The loop's share grows as instructions retire.
  double of_point(const Counts& counts) const {
    const double done = instructions_ > 0 ? median_sample(counts.instructions) / instructions_ : 0;
    return opening_ + std::round(loop_ * std::min(done, 1.0));
  }

 private:
  double whole_;
  double opening_;
  double loop_;
  double instructions_;
};

// The window closes after the snippet, so that part of the harness is taken off the whole run
// alone, which no earlier point may then exceed.
std::vector<TimelinePoint> cumulative_points(const Entry& entry, const Event& event,
                                             const EventTable& table) {
  struct Pooled {
    Samples samples;
    double share = 0;
  };
  const HarnessShare share(entry.harness, event);
  std::map<std::int64_t, Pooled> by_cycle;
  std::optional<TimelinePoint> whole;
  for (const Measurement& measurement : entry.measurements) {
    const Samples samples = undisturbed_samples(timeline_samples(event, measurement.counts));
    const Samples clock = clock_of(measurement.counts, table);
    if (!measurement.at || samples.empty() || clock.empty()) continue;
    const std::int64_t cycle = measured_cycle(clock, *measurement.at);
    if (*measurement.at >= kWholeRun) {
      whole = summarise_samples(cycle, samples, share.of_whole_run());
    } else {
      Pooled& pooled = by_cycle[cycle];
      pooled.samples.insert(pooled.samples.end(), samples.begin(), samples.end());
      pooled.share = share.of_point(measurement.counts);
    }
  }

  std::vector<TimelinePoint> points;
  for (const auto& [cycle, pooled] : by_cycle) {
    if (whole && cycle >= whole->cycle) break;
    TimelinePoint point = summarise_samples(cycle, pooled.samples, pooled.share);
    if (whole) {
      point = {cycle, std::min(point.min, whole->min), std::min(point.mean, whole->mean),
               std::min(point.max, whole->max)};
    }
    points.push_back(point);
  }
  if (whole) points.push_back(*whole);
  return points;
}

// Each point comes from runs of its own, so a cumulative count can dip by chance. This is the
// nearest sequence that never falls, by pooling adjacent violators (Ayer and others, 1955).
std::vector<double> never_falling(const std::vector<TimelinePoint>& points,
                                  double TimelinePoint::*statistic) {
  struct Pool {
    double sum;
    std::size_t size;
    double mean() const { return sum / static_cast<double>(size); }
  };
  std::vector<Pool> pools;
  for (const TimelinePoint& point : points) {
    Pool pool{point.*statistic, 1};
    for (; !pools.empty() && pools.back().mean() > pool.mean(); pools.pop_back()) {
      pool = {pool.sum + pools.back().sum, pool.size + pools.back().size};
    }
    pools.push_back(pool);
  }
  std::vector<double> values;
  for (const Pool& pool : pools) values.insert(values.end(), pool.size, pool.mean());
  return values;
}

// No run is seen at two cycles, so these are the slopes of the three cumulative curves.
std::vector<TimelinePoint> per_cycle_points(std::vector<TimelinePoint> points) {
  if (!points.empty() && points.front().cycle == 1) points.insert(points.begin(), TimelinePoint{});
  const std::vector<double> least = never_falling(points, &TimelinePoint::min);
  const std::vector<double> mean = never_falling(points, &TimelinePoint::mean);
  const std::vector<double> most = never_falling(points, &TimelinePoint::max);
  std::vector<TimelinePoint> slopes;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const auto slope = [&](const std::vector<double>& values) {
      return (values[i] - values[i - 1]) /
             static_cast<double>(points[i].cycle - points[i - 1].cycle);
    };
    const auto [low, high] = std::minmax({slope(least), slope(mean), slope(most)});
    slopes.push_back({points[i].cycle, low, slope(mean), high});
  }
  return slopes;
}

}  // namespace

std::int64_t longest_run(const Samples& cycles) {
  std::uint64_t longest = 1;
  for (const std::uint64_t run : undisturbed_samples(cycles)) longest = std::max(longest, run);
  return static_cast<std::int64_t>(longest);
}

TimelineResult analyze_timeline(const Entry& entry, const EventTable& table, TimelineView view) {
  TimelineResult timeline{entry.name, entry.failure, view, entry.tally.runs};
  timeline.entry = &entry;
  if (entry.failure) return timeline;
  if (!entry.measurements.empty()) timeline.repetitions = entry.measurements.back().repetitions;
  for (const Event& event : asked_events(entry, table)) {
    std::vector<TimelinePoint> points = cumulative_points(entry, event, table);
    TimelineSeries series{event};
    if (!points.empty()) series.last = points.back();
    series.points =
        view == TimelineView::PerCycle ? per_cycle_points(std::move(points)) : std::move(points);
    timeline.series.push_back(std::move(series));
  }
  return timeline;
}

void add_timeline_metrics(TimelineResult& timeline, const MetricEvaluator& metrics,
                          const EventTable& table) {
  using Means = std::map<std::string, double>;  // by Event::label()
  std::map<std::int64_t, Means> by_cycle;
  Means last;
  for (const TimelineSeries& series : timeline.series) {
    const std::string label = series.event.label();
    for (const TimelinePoint& point : series.points) by_cycle[point.cycle][label] = point.mean;
    if (series.last) last[label] = series.last->mean;
  }
  const auto evaluate = [&](const Means& means) {
    return metrics.evaluate([&](const std::string& name, const MetricDefinition&) {
      const std::optional<Event> event = table.find(name);
      const auto mean = event ? means.find(event->label()) : means.end();
      return mean == means.end() ? std::nullopt
                                 : std::optional(MetricEvaluator::Count{mean->second});
    });
  };
  for (const auto& [cycle, means] : by_cycle) timeline.metrics[cycle] = evaluate(means);
  timeline.last_metrics = evaluate(last);
}

}  // namespace m1pmu
