#include <gtest/gtest.h>

#include "analysis/gates/check.h"
#include "analysis/programs/count_gate.h"
#include "base/random.h"

namespace m1pmu {
namespace {

GatedRuns steady_runs(double value) { return {value, std::vector<double>(5, value)}; }

TEST(GateCheck, AnExactCountFailsOnlyPastItsLimit) {
  const auto verdict = [](const GateLimit& limit, double before, double after) {
    return check_limit(limit, steady_runs(before), steady_runs(after), {.exact = true}).verdict;
  };
  EXPECT_EQ(verdict({"cycles", 0.1}, 1.1, 1.21), GateVerdict::Pass);
  EXPECT_EQ(verdict({"cycles", 0}, 1e9, 1e9 + 1), GateVerdict::Fail);
  EXPECT_EQ(verdict({"misses", 10}, 0, 0), GateVerdict::Pass);
  EXPECT_EQ(verdict({"misses", 10}, 0, 0.001), GateVerdict::Fail);
  EXPECT_EQ(verdict({"processing", 0.05, true}, 0.98, 0.99), GateVerdict::Error);
  EXPECT_EQ(check_limit({"cycles"}, steady_runs(1), std::nullopt, {}).verdict, GateVerdict::Error);
}

TEST(GateCheck, ScatterAndDriftDoNotFail) {
  Random random(1);
  const auto occasion = [&](double level) {
    const double drifted = level * (1 + 0.02 * random.fraction());
    std::vector<double> runs(15);
    for (double& run : runs) run = drifted * (1 + 0.05 * random.fraction());
    return GatedRuns{median(runs), runs};
  };
  const Allowance allowance{.drift = usual_drift("cycles")};
  for (int trial = 0; trial < 200; ++trial) {
    const GatedRuns before = occasion(100);
    EXPECT_NE(check_limit({"cycles"}, before, occasion(100), allowance).verdict, GateVerdict::Fail);
    EXPECT_EQ(check_limit({"cycles"}, before, occasion(115), allowance).verdict, GateVerdict::Fail);
  }
}

TEST(GateCheck, AProgramIsGatedOnAMetricOfItsCounts) {
  const auto command = [](double mispredicts) {
    const auto runs = [](double value) { return MetricSamples{steady_runs(value).runs}; };
    return CommandSamples{"app", {}, 5, {runs(1), runs(1e6), runs(mispredicts)}};
  };
  const StatSamples samples{{.chip = "m1", .core = "firestorm"},
                            {{"wall_time"}, {"instructions"}, {"branch-misses"}},
                            {command(1000), command(1040), command(1060)}};
  const EventTable table(find_chip("m1"));
  std::vector<GateLimit> limits = parse_gate_limits("Branch_MPKI=5%,inst_all=0%,1%", kWallTimeName);
  resolve_stat_limits(limits, table);
  StatSummary summary = summarize_stat(samples);
  apply_limits(summary, limits, samples, nullptr, table);
  EXPECT_EQ(summary.commands[1].verdict, GateVerdict::Pass);
  EXPECT_EQ(summary.commands[2].verdict, GateVerdict::Fail);
  EXPECT_DOUBLE_EQ(summary.commands[2].checks.at(0).after.value(), 1.06);
}

}  // namespace
}  // namespace m1pmu
