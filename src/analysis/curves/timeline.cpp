#include "analysis/curves/timeline.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/rates/measured.h"
#include "analysis/rates/rate.h"

namespace m1pmu {
namespace {

// The cycles at which the runs really stopped. The fixed cycle counter was preloaded to overflow,
// so they are read from the cycle event on a programmable counter.
Samples clock_of(const Counts& counts, const EventTable& table) {
  return SeriesIndex(counts).pooled(table.cycles().id);
}

// Drops samples above three times the upper quartile plus 500. Real counters now and then spike
// into the thousands, while a rare miss or mispredict adds hundreds at most and is kept.
Samples undisturbed_samples(Samples samples) {
  constexpr double kMost = 0.75;
  constexpr double kFarMore = 3;
  constexpr double kRareMiss = 500;
  const double limit = kFarMore * quantile({samples.begin(), samples.end()}, kMost) + kRareMiss;
  std::erase_if(samples, [&](std::uint64_t count) { return static_cast<double>(count) > limit; });
  return samples;
}

// Pools the samples of every counter. A rate leaves out counters that read nothing, but here they
// are kept, because early in a run zero is the right count.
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

// The median cycle at which the counters stopped. Runs that ended before the cycle that was asked
// for are left out, since the counters did not stop them.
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

  // What the harness counts at the start of a run, plus its loop's counts in proportion to the
  // instructions that have retired so far.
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

// The harness's closing instructions run after the snippet, so their counts are subtracted only
// from the last point, which is the whole run. Earlier points are then capped at that one.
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

// Each run is read at one cycle only, so there are no per-run differences. These are the slopes of
// the cumulative minimum, mean and maximum.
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
