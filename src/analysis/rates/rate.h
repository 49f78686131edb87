#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/rates/statistics.h"
#include "chip/events.h"
#include "recording/recording.h"

namespace m1pmu {

// Events per repetition.
struct Rate {
  double value = 0;
  Interval interval;
  std::size_t runs = 0;  // how many runs it rests on; with few, the interval is just their range
};

// Whether there is a rate, and enough runs behind it to show its interval.
inline bool has_interval(const std::optional<Rate>& rate, std::size_t fewest = kFewestForInterval) {
  return rate && rate->runs >= fewest;
}

// What an event counted in each run, in order.
Samples raw_counts_of(const Event& event, const Counts& counts);

// The median count of one event per repetition, with the harness's share taken off where it was
// measured; never negative. Nothing if the event was not counted.
std::optional<Rate> rate_of(const Event& event, const Measurement& measurement,
                            const Counts& harness);
// The same for raw counts, such as Counts::cycles. Nothing if there are none.
std::optional<Rate> rate_of(const Samples& samples, const Samples& harness, double repetitions);

struct EventRate {
  EventId event;
  Rate rate;
};

// The rate of every event that has a series, sorted by id. Any other id in Counts::swept was zero,
// and the rest were not measured.
std::vector<EventRate> rates_of(const Measurement& measurement, const Counts& harness);

// The series of some counts, by event. It may not outlive them.
class SeriesIndex {
 public:
  explicit SeriesIndex(const Counts& counts);

  // Sorted, and each once.
  std::vector<EventId> events() const;
  std::span<const Series* const> series(EventId event) const;
  // The raw counts of one event, from the counters that have the most samples of it. A counter that
  // read nothing while another counted is outside the event's mask, and is left out.
  Samples pooled(EventId event) const;
  // How many runs read the event. Counters that read it in the same run count once.
  std::size_t runs(EventId event) const;

 private:
  std::vector<const Series*> sorted_;
};

}  // namespace m1pmu
