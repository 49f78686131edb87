#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "analysis/rates/rate.h"
#include "analysis/rates/thresholds.h"
#include "recording/recording.h"

namespace m1pmu {

// A compact Rate, since a set of published readings has millions of them.
struct RateCell {
  float value = std::numeric_limits<float>::quiet_NaN();
  float low = 0;
  float high = 0;

  bool measured() const { return !std::isnan(value); }
  bool active() const { return value >= kActiveRate; }
};

// `runs` is the number of runs behind the rate. With too few to show the scatter, the interval is
// widened by kUnseenScatter.
RateCell cell_of(const Rate& rate, std::size_t runs = kFewestRuns);

// Whether two rates differ by more than the tolerance, and by more than their own scatter.
bool clearly_differ(const RateCell& a, const RateCell& b);

// The measurements that did not fail, apart from those of surveys, timelines and tests of fusion.
std::vector<Located> whole_measurements(const Recording& recording);

// The rate of every event in every measurement. It may not outlive their recording.
class RateTable {
 public:
  explicit RateTable(std::vector<Located> rows);

  const std::vector<Located>& rows() const { return rows_; }
  // Those that counted anywhere, sorted.
  const std::vector<EventId>& events() const { return events_; }
  // The rates of events()[event], one for each row.
  std::span<const RateCell> column(std::size_t event) const { return columns_[event]; }
  // The same for any id, even one that never counted.
  std::vector<RateCell> column_of(EventId event) const;

 private:
  std::vector<Located> rows_;
  std::vector<EventId> events_;
  std::vector<std::vector<RateCell>> columns_;
};

}  // namespace m1pmu
