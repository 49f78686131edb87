#include "analysis/rates/rate.h"

#include <algorithm>

namespace m1pmu {
namespace {

bool mostly_zero(const Samples& samples) {
  return 2 * static_cast<std::size_t>(std::count(samples.begin(), samples.end(), 0)) >=
         samples.size();
}

Samples pool_series(std::span<const Series* const> all) {
  if (all.size() == 1) return all.front()->samples;
  // Use only the counters that have the most samples. A sweep reads an event on all counters in a
  // run or two, and then on one counter in many runs. The eight readings of one run are not
  // independent, and would outweigh the later runs.
  std::size_t longest = 0;
  for (const Series* one : all) longest = std::max(longest, one->samples.size());
  const auto is_long = [&](const Series* one) { return 2 * one->samples.size() > longest; };
  const bool counts = std::any_of(all.begin(), all.end(), [&](const Series* one) {
    return is_long(one) && !mostly_zero(one->samples);
  });

  Samples pooled;
  for (const Series* one : all) {
    if (!is_long(one) || (counts && mostly_zero(one->samples))) continue;
    pooled.insert(pooled.end(), one->samples.begin(), one->samples.end());
  }
  return pooled;
}

Rate median_count(const Samples& samples) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::sort(sorted.begin(), sorted.end());
  return {sorted_quantile(sorted, 0.5), sorted_median_interval(sorted)};
}

}  // namespace

Samples raw_counts_of(const Event& event, const Counts& counts) {
  if (event.fixed_counter) {
    const Samples& fixed =
        *event.fixed_counter == kCycleCounter ? counts.cycles : counts.instructions;
    if (!fixed.empty()) return fixed;
  }
  std::vector<const Series*> found;
  for (const Series& one : counts.series) {
    if (one.event == event.id) found.push_back(&one);
  }
  return pool_series(found);
}

std::optional<Rate> rate_of(const Samples& samples, const Samples& harness, double repetitions) {
  if (samples.empty()) return std::nullopt;
  const Rate total = median_count(samples);
  // Disturbances only add counts, so the harness's true count may be below its median but not
  // above. Its uncertainty therefore widens only the upper end of the interval.
  const Rate share = median_count(harness);
  const auto net = [&](double count, double taken) {
    return std::max(0.0, count - taken) / repetitions;
  };
  return Rate{net(total.value, share.value),
              {net(total.interval.low, share.value), net(total.interval.high, share.interval.low)},
              samples.size()};
}

std::optional<Rate> rate_of(const Event& event, const Measurement& measurement,
                            const Counts& harness) {
  const Samples samples = raw_counts_of(event, measurement.counts);
  if (samples.empty() && measurement.counts.swept.contains(event.id)) return Rate{};
  return rate_of(samples, raw_counts_of(event, harness), measurement.repetitions);
}

std::vector<EventRate> rates_of(const Measurement& measurement, const Counts& harness) {
  const SeriesIndex counted(measurement.counts);
  const SeriesIndex share(harness);
  std::vector<EventRate> rates;
  for (const EventId event : counted.events()) {
    const std::optional<Rate> rate =
        rate_of(counted.pooled(event), share.pooled(event), measurement.repetitions);
    if (rate) rates.push_back({event, *rate});
  }
  return rates;
}

SeriesIndex::SeriesIndex(const Counts& counts) {
  sorted_.reserve(counts.series.size());
  for (const Series& one : counts.series) sorted_.push_back(&one);
  const auto by_event = [](const Series* a, const Series* b) { return a->event < b->event; };
  if (!std::is_sorted(sorted_.begin(), sorted_.end(), by_event)) {
    std::stable_sort(sorted_.begin(), sorted_.end(), by_event);
  }
}

std::vector<EventId> SeriesIndex::events() const {
  std::vector<EventId> events;
  for (const Series* one : sorted_) {
    if (events.empty() || events.back() != one->event) events.push_back(one->event);
  }
  return events;
}

std::span<const Series* const> SeriesIndex::series(EventId event) const {
  const auto first = std::partition_point(sorted_.begin(), sorted_.end(),
                                          [&](const Series* one) { return one->event < event; });
  const auto end = std::partition_point(first, sorted_.end(),
                                        [&](const Series* one) { return one->event == event; });
  return {first, end};
}

Samples SeriesIndex::pooled(EventId event) const { return pool_series(series(event)); }

std::size_t SeriesIndex::runs(EventId event) const {
  std::size_t runs = 0;
  for (const Series* one : series(event)) runs = std::max(runs, one->samples.size());
  return runs;
}

}  // namespace m1pmu
