#include "analysis/rates/statistics.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "analysis/rates/rate.h"
#include "base/random.h"

namespace m1pmu {
namespace {

TEST(Statistics, IgnoreASpike) {
  EXPECT_EQ(median({3, 1e9, 1, 2}), 2.5);
  EXPECT_EQ(quantile({10, 0, 20}, 0.25), 5);
  EXPECT_EQ(sorted_median_interval(std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 1e9}).high, 8);
}

TEST(Statistics, TakeNoValuesAndOne) {
  EXPECT_EQ(median({}), 0);
  EXPECT_EQ(sorted_median_interval(std::vector<double>{7}).low, 7);
}

TEST(Statistics, TheIntervalHoldsTheMedianOfSkewedDataNineteenTimesInTwenty) {
  Random random(1);
  for (const std::size_t count : {9, 37, 250}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> values(count);
      for (double& value : values) value = std::pow(2 * random.fraction(), 5);
      std::sort(values.begin(), values.end());
      const Interval interval = sorted_median_interval(values);
      held += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    }
    EXPECT_GE(held, 935) << count;
    EXPECT_LE(held, 990) << count;
  }
}

TEST(Rate, TakesOffTheHarnessAndIsNeverNegative) {
  EXPECT_EQ(rate_of(Samples{1030, 1030, 9000}, Samples{30}, 1000)->value, 1);
  EXPECT_EQ(rate_of(Samples{27}, Samples{30}, 1000)->interval.low, 0);
}

TEST(Rate, TellsZeroFromNotMeasured) {
  const Measurement measurement{.counts = {.swept = IdSet({1}, {9})}};
  EXPECT_EQ(rate_of(Event{.id = {9}}, measurement, {})->value, 0);
  EXPECT_FALSE(rate_of(Event{.id = {10}}, measurement, {}));
}

TEST(Rate, IsNotOutvotedByOneRunReadOnManyCountersOrByCountersOutsideTheMask) {
  Measurement measurement;
  for (const Counter counter : {2, 3, 4, 5}) {
    measurement.counts.samples_of({1}, counter) = {5000};
    measurement.counts.samples_of({2}, counter) = {0};
  }
  measurement.counts.samples_of({1}, 7) = {5000, 3, 3, 3};
  measurement.counts.samples_of({2}, 7) = {4};
  const std::vector<EventRate> rates = rates_of(measurement, {});
  EXPECT_EQ(rates.at(0).rate.value, 3);
  EXPECT_EQ(rates.at(1).rate.value, 4);
}

}  // namespace
}  // namespace m1pmu
