#include "analysis/programs/stat.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"

namespace m1pmu {
namespace {

// A run on a busy machine: some jitter, and now and then a wait many times as long as the work.
double busy_run(Random& random, double work) {
  return work * (1 + 0.3 * random.fraction()) +
         (random.below(25) == 0 ? 20 * random.fraction() : 0);
}

CommandSummary second_of_busy_pair(Random& random, std::size_t runs, double factor) {
  StatSamples samples{.metrics = std::vector<Metric>(6)};
  for (const double work : {1.0, factor}) {
    CommandSamples command{.runs = runs, .metrics = std::vector<MetricSamples>(6)};
    for (MetricSamples& metric : command.metrics) {
      while (metric.values.size() < runs) metric.values.push_back(busy_run(random, work));
    }
    samples.commands.push_back(command);
  }
  return summarize_stat(samples).commands[1];
}

TEST(HodgesLehmann, IsTheMedianOfAllDifferences) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> a(1 + random.below(12));
    std::vector<double> b(1 + random.below(12));
    for (double& value : a) value = trial % 2 ? random.fraction() : random.below(4);
    for (double& value : b) value = trial % 2 ? random.fraction() : random.below(4);
    std::vector<double> differences;
    for (const double from : a) {
      for (const double to : b) differences.push_back(to - from);
    }
    ASSERT_NEAR(hodges_lehmann(a, b, 0.05).value, median(differences), 1e-12);
  }
}

TEST(HodgesLehmann, HasTheIntervalOfThePublishedMannWhitneyTable) {
  // For ten values a side, the two-sided 5% critical U is 23. The differences here are 1 to 100.
  const std::vector<double> a = {0, -1, -2, -3, -4, -5, -6, -7, -8, -9};
  const std::vector<double> b = {1, 11, 21, 31, 41, 51, 61, 71, 81, 91};
  const HodgesLehmann shift = hodges_lehmann(a, b, 0.05);
  EXPECT_EQ(shift.interval->low, 24);
  EXPECT_EQ(shift.interval->high, 77);
}

TEST(HodgesLehmann, JudgesNothingFromTooFewValuesOrFromTies) {
  EXPECT_FALSE(hodges_lehmann({1, 2, 3}, {7, 8, 9}, 0.05).interval);
  EXPECT_FALSE(hodges_lehmann(std::vector(99, 4.0), std::vector(99, 4.0), 0.05).significant());
}

TEST(StatSummary, CallsAnyMetricOfIdenticalCommandsDifferentInAtMostOneTrialOfTwenty) {
  Random random(2);
  for (const std::size_t runs : {10, 60}) {
    constexpr int kTrials = 1000;
    int different = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const auto metrics = second_of_busy_pair(random, runs, 1).metrics;
      different += std::any_of(metrics.begin(), metrics.end(),
                               [](const auto& metric) { return metric->delta->significant(); });
    }
    EXPECT_LE(different, kTrials * 0.06) << runs << " runs";
  }
}

TEST(StatSummary, SeesAFactorOfTwoThroughOutliers) {
  Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const MetricSummary time = *second_of_busy_pair(random, 20, 2).metrics[0];
    ASSERT_TRUE(time.delta->significant());
    ASSERT_NEAR(time.delta->value / *time.baseline, 1, 0.3);
  }
}

MetricSummary compared_with(const std::vector<double>& first, const std::vector<double>& second) {
  const StatSamples samples{.metrics = {{}},
                            .commands = {{.metrics = {{first}}}, {.metrics = {{second}}}}};
  return *summarize_stat(samples).commands[1].metrics[0];
}

TEST(StatSummary, NeverBoundsAChangeBelowMinusAHundredPercent) {
  const std::vector<double> uneven = {20, 40, 60, 80, 100, 20, 40, 60, 80, 100};
  const MetricSummary quick = compared_with(uneven, std::vector(10, 1.0));
  EXPECT_NEAR(quick.delta->value / *quick.baseline, 1.0 / 60 - 1, 1e-9);
  EXPECT_NEAR(quick.delta->interval->low / *quick.baseline, 1.0 / 80 - 1, 1e-9);
  EXPECT_NEAR(quick.delta->interval->high / *quick.baseline, 1.0 / 40 - 1, 1e-9);
  const MetricSummary none = compared_with(uneven, std::vector(10, 0.0));
  EXPECT_EQ(none.delta->interval->low / *none.baseline, -1);
}

TEST(StatSummary, GivesADifferenceWhereZerosLeaveARatioUnbounded) {
  const MetricSummary metric = compared_with({0, 0, 0, 0, 2, 2, 2, 2, 2, 2}, std::vector(10, 3.0));
  EXPECT_FALSE(metric.baseline);
  EXPECT_EQ(metric.delta->value, 1);
  EXPECT_EQ(metric.delta->interval->high, 3);
}

TEST(StatSummary, GivesTheMeanDeviationRangeAndOutliers) {
  const StatSamples samples{.metrics = {{}},
                            .commands = {{.metrics = {{.values = {2, 4, 4, 4, 5, 5, 6, 18}}}}}};
  const MetricSummary metric = *summarize_stat(samples).commands[0].metrics[0];
  EXPECT_EQ(metric.mean, 6);
  EXPECT_NEAR(*metric.stddev, 4.9857, 1e-4);
  EXPECT_EQ(metric.min, 2);
  EXPECT_EQ(metric.max, 18);
  EXPECT_EQ(metric.outliers, 2U);
  EXPECT_FALSE(metric.delta);
}

}  // namespace
}  // namespace m1pmu
