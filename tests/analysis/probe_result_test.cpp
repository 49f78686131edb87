#include "analysis/curves/probe_result.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

namespace m1pmu {
namespace {

ProbeResult read_made_up_probe(std::string_view probe, const std::map<std::int64_t, double>& cycles,
                               std::optional<ClockRate> clock = {}) {
  constexpr double kRepetitions = 1000;
  Entry entry{ScanEntry{}};
  entry.tally.clock = clock;
  for (const auto& [at, value] : cycles) {
    Measurement& point = entry.measurements.emplace_back();
    point.at = at;
    point.repetitions = kRepetitions;
    point.counts.cycles.push_back(std::llround(value * kRepetitions));
  }
  return read_probe(*find_structure(probe),
                    analyze_scan(entry, EventTable(unknown_chip()), Source{.backend = "native"}));
}

TEST(ProbeResult, OneStrayPointMovesNeitherALevelNorASlope) {
  EXPECT_EQ(read_made_up_probe("l1d-latency", {{1, 4}, {2, 9}, {3, 4}, {4, 4}, {5, 4}}).value, 4);
  EXPECT_EQ(read_made_up_probe("mispredict-penalty", {{0, 56}, {1, 69}, {2, 83}, {3, 95}, {4, 108}})
                .value,
            13);
}

TEST(ProbeResult, ALimitIsTheSameWhetherOrNotTheNearerCacheKeepsAShare) {
  EXPECT_EQ(read_made_up_probe("l2-latency", {{4, 13}, {6, 14}, {8, 14.5}, {12, 15}}).value, 16);
  EXPECT_EQ(read_made_up_probe("l2-latency", {{4, 16}, {6, 16}, {8, 16}, {12, 16}}).value, 16);
}

TEST(ProbeResult, ACurveOfAnotherShapeGivesNoFigure) {
  // TLB misses set in; the branches were not mispredicted; two points were lost.
  EXPECT_EQ(read_made_up_probe("l2-latency", {{4, 13}, {6, 14}, {8, 17}, {12, 20}}).missing_since,
            "unclear");
  EXPECT_EQ(read_made_up_probe("mispredict-penalty", {{0, 56}, {1, 56}, {2, 56}}).missing_since,
            "unclear");
  EXPECT_EQ(read_made_up_probe("l1d-latency", {{1, 4}, {2, 4}}).missing_since, "too few points");
}

TEST(ProbeResult, MemoryHasALatencyOnlyAtOneClockRate) {
  const std::map<std::int64_t, double> curve = {{2, 240}, {3, 260}, {4, 270}};
  const ProbeResult steady = read_made_up_probe("memory-latency", curve, {{3e9, 2.95e9, 3.1e9}});
  EXPECT_EQ(steady.value, 300);
  EXPECT_EQ(steady.clock_hz, 3e9);
  const ClockRate moving{2e9, 6e8, 3e9};
  EXPECT_EQ(read_made_up_probe("memory-latency", curve, moving).missing_since, "clock moved");
  EXPECT_EQ(read_made_up_probe("l2-latency", curve, moving).value, 300);
}

TEST(ProbeResult, TheFirstTargetBufferIsNotTheOneWhoseKneeIsLargest) {
  std::map<std::int64_t, double> curve;
  for (std::int64_t at = 256; at <= 6144; at += 256)
    curve[at] = at <= 1024 ? 1 : at <= 4096 ? 2 : 5;
  EXPECT_EQ(read_made_up_probe("btb-size", curve).value, 1024);
  EXPECT_EQ(read_made_up_probe("itlb-size", curve).value, 4096);
}

}  // namespace
}  // namespace m1pmu
