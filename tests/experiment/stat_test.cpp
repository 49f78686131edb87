#include "experiment/stat/stat.h"

#include <gmock/gmock.h>

#include <cerrno>

#include "experiment/scripted_m1.h"
#include "render/format/json.h"
#include "render/results/stat.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

StatPlan stat_plan_on_m1(const StatChoices& choices) {
  return plan_stat(choices, scattered_m1(), scattered_m1_pmus(), EventTable(find_chip("m1")));
}

StatPlan stat_plan_elsewhere(const StatChoices& choices) {
  const Topology topology{.cpus = {{.core = CoreType::Performance}}};
  return plan_stat(choices, topology, {}, EventTable(find_chip("m1")));
}

std::vector<std::uint64_t> configs_of(const CountedGroup& group) {
  std::vector<std::uint64_t> configs;
  for (const CountedEvent& event : group) configs.push_back(event.perf.config);
  return configs;
}

struct ScriptedStat {
  explicit ScriptedStat(ScriptedCounters& counters, const std::string& events = "cycles") {
    StatPlan plan = stat_plan_on_m1({.events = events});
    plan.setting.cpus.clear();
    Console console(true);
    outcome = run_stat({.commands = {"true", "ls"}, .runs = 8}, plan, counters, console);
    const StatSummary summary = summarize_stat(outcome.samples);
    text = render_stat(summary, Format::Text);
    metrics = Json::parse(render_stat(summary, Format::Json))["results"][1]["metrics"];
  }

  StatOutcome outcome;
  std::string text;
  Json metrics;  // of the second command
};

TEST(StatPlan, KeepsToTheOnlinePerformanceCoresByDefault) {
  const StatPlan plan = stat_plan_on_m1({});
  EXPECT_EQ(plan.setting.core, "firestorm");
  EXPECT_THAT(plan.setting.cpus, ElementsAre(1, 2, 5));
  ASSERT_EQ(plan.passes.size(), 1U);
  for (const CountedEvent& event : plan.passes[0]) EXPECT_EQ(event.perf.type, kFirestormType);
}

TEST(StatPlan, UsesThePmuOfTheCoreTypeOrCpuThatWasAskedFor) {
  const StatPlan by_type = stat_plan_on_m1({.core = CoreType::Efficiency});
  EXPECT_THAT(by_type.setting.cpus, ElementsAre(0, 3));
  EXPECT_EQ(by_type.passes.at(0).at(0).perf.type, kIcestormType);
  EXPECT_EQ(stat_plan_on_m1({.cpu = 3}).setting.core, "icestorm");
  EXPECT_THAT(failure_of([] { stat_plan_on_m1({.cpu = 4}); }).message, HasSubstr("offline"));
}

TEST(StatPlan, OpensEventsInAnOrderThatFirstFitCanPlace) {
  const StatPlan plan = stat_plan_on_m1({.events = "r04,r05,r07,r08,r0a,r0b,inst_ldst"});
  ASSERT_EQ(plan.passes.size(), 1U);
  EXPECT_THAT(configs_of(plan.passes[0]), ElementsAre(2, 0x8c, 4, 5, 7, 8, 0xa, 0x9b, 0xb));
}

TEST(StatPlan, CountsTheSharesInOnePassOfTheSeveralThatTopdownTakes) {
  const StatPlan plan = stat_plan_on_m1({.topdown = true});
  EXPECT_GT(plan.passes.size(), 1U);
  EXPECT_THAT(configs_of(plan.passes[0]),
              ::testing::IsSupersetOf({0x01, 0x02, 0x75, 0x76, 0x7c, 0x7d, 0x7e, 0xd6}));
  EXPECT_EQ(stat_plan_on_m1({.events = "topdown"}).passes.size(), 1U);
}

TEST(StatPlan, CountsARatioWithGenericEventsOnOtherCpus) {
  EXPECT_THAT(stat_plan_elsewhere({.events = "branch_mispredict_rate"}).names,
              ElementsAre("cycles", "branches", "branch-misses", "instructions"));
}

TEST(StatRuns, AreTakenAgainWhileInDoubtButNotForEver) {
  for (const auto& [wanted, taken] : {std::pair<std::size_t, std::size_t>{3, 4}, {99, 10}}) {
    ScriptedCounters counters;
    Console console(true);
    StatOptions options{.commands = {"true"}, .runs = 2};
    options.wants_more_runs = [enough = wanted](const StatSamples& samples) {
      return samples.commands[0].runs < enough;
    };
    const StatPlan plan = stat_plan_elsewhere({.time_only = true});
    EXPECT_EQ(run_stat(options, plan, counters, console).samples.commands[0].runs, taken);
  }
}

TEST(StatPlan, CountsCyclesInEveryPass) {
  const StatPlan plan = stat_plan_on_m1({.events = "inst_ldst,inst_simd_alu"});
  ASSERT_EQ(plan.passes.size(), 2U);
  EXPECT_THAT(configs_of(plan.passes[0]), ElementsAre(2, 0x8c, 0x9a));
  EXPECT_THAT(configs_of(plan.passes[1]), ElementsAre(2, 0x8c, 0x9b));
}

TEST(StatPlan, PushesAnEventWithUnknownCountersOnToCounterSevenAndWarns) {
  const StatPlan plan = stat_plan_on_m1({.events = "r33"});
  EXPECT_THAT(configs_of(plan.passes.at(0)), ElementsAre(2, 0x8c, 2, 2, 2, 2, 2, 0x33));
  EXPECT_THAT(plan.warnings, ElementsAre(HasSubstr("0x33 are not known")));
}

TEST(StatPlan, NeverSendsApplesIdsToAnotherPmu) {
  const StatPlan plan = stat_plan_elsewhere({.events = "inst_ldst,branch-misses"});
  ASSERT_EQ(plan.passes.size(), 1U);
  for (const CountedEvent& event : plan.passes[0]) EXPECT_EQ(event.perf.type, PERF_TYPE_HARDWARE);
  EXPECT_THAT(plan.warnings, ElementsAre(HasSubstr("INST_LDST cannot be counted")));
}

TEST(StatPlan, RefusesEventsThatAreUnknownTooWideOrBoundToReadZero) {
  const auto refusal = [](const char* events) {
    return failure_of([&] { stat_plan_on_m1({.events = events}); }).message;
  };
  EXPECT_THAT(refusal("branch-mises"), HasSubstr("Did you mean branch-misses"));
  EXPECT_THAT(refusal("inst_ldts"), HasSubstr("INST_LDST"));
  EXPECT_THAT(refusal("0x5b3"), HasSubstr("too wide"));
  EXPECT_THAT(refusal("context-switches"), HasSubstr("--kernel"));
}

TEST(StatPlan, CountsPerfsGenericNamesWithApplesNearestEventsUnderTheirOwnNames) {
  const StatPlan plan = stat_plan_on_m1({.events = "cache-misses,dTLB-load-misses,LLC-loads"});
  EXPECT_THAT(plan.names, ElementsAre("L1D_CACHE_MISS_LD_NONSPEC", "L1D_TLB_MISS_NONSPEC",
                                      "LLC-loads", "cycles", "instructions"));
  EXPECT_THAT(configs_of(plan.passes.at(0)), ::testing::UnorderedElementsAre(2, 0x8c, 0xbf, 0xc1));
  EXPECT_THAT(plan.warnings, ElementsAre(HasSubstr("LLC-loads cannot be counted")));
}

TEST(StatPlan, AsksOtherCpusForPerfsOwnCacheEvents) {
  const StatPlan plan = stat_plan_elsewhere({.events = "dTLB-store-misses,branch-instructions"});
  EXPECT_EQ(plan.passes.at(0).at(2).perf, (PerfEvent{PERF_TYPE_HW_CACHE, 0x10103}));
  EXPECT_EQ(plan.passes.at(0).at(3).perf,
            (PerfEvent{PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS}));
}

TEST(Stat, SplitsAPassWhereTheDriverOffersSixCounters) {
  ScriptedCounters counters;
  counters.reading = {{500}, 1000, 1000};
  counters.counters = kFirstProgrammable + 6;
  const ScriptedStat stat(counters, "topdown");
  EXPECT_FALSE(stat.outcome.stopped);
  EXPECT_EQ(stat.outcome.samples.setting.passes, 2U);
  EXPECT_EQ(stat.metrics.size(), 4U + 9);
  for (const Json& metric : stat.metrics) EXPECT_EQ(metric["counted"], true);
}

TEST(Stat, NamesTheCoreTypeAndCountsChildrenButNotTheKernel) {
  ScriptedCounters counters;
  counters.reading = {{500}, 1000, 1000};
  const ScriptedStat stat(counters);
  EXPECT_THAT(stat.text, HasSubstr("firestorm"));
  EXPECT_EQ(stat.metrics["cycles"]["mean"], 500);
  EXPECT_EQ(stat.metrics["cycles"]["significant"], false);
  EXPECT_TRUE(counters.last_options.inherit);
  EXPECT_FALSE(counters.last_options.kernel);
}

TEST(Stat, ReportsTimeOnTheOtherCoreTypeAsMissingAndNeverScalesUp) {
  ScriptedCounters counters;
  counters.reading = {{500}, 1000, 500};
  const ScriptedStat stat(counters);
  EXPECT_EQ(stat.metrics["cycles"]["mean"], 500);
  EXPECT_EQ(stat.metrics["cycles"]["coverage"], 0.5);
  EXPECT_TRUE(stat.metrics["cycles"]["significant"].is_null());
  EXPECT_THAT(stat.text, HasSubstr("counted for 50.0% of the time"));
}

TEST(Stat, CallsCountersThatNeverRunNotCounted) {
  for (const auto& reading : {std::optional<PerfReading>(), {PerfReading{{0}, 1000, 0}}}) {
    ScriptedCounters counters;
    counters.reading = reading;
    const ScriptedStat stat(counters);
    EXPECT_TRUE(stat.metrics["cycles"]["mean"].is_null());
    EXPECT_THAT(stat.text, HasSubstr("not counted"));
  }
}

TEST(Stat, GivesNoRatioToABaselineOfZero) {
  ScriptedCounters counters;
  counters.reading = {{0}, 1000, 1000};
  const ScriptedStat stat(counters);
  EXPECT_EQ(stat.metrics["cycles"]["mean"], 0);
  EXPECT_EQ(stat.metrics["cycles"]["delta"], 0);
  EXPECT_TRUE(stat.metrics["cycles"]["ratio"].is_null());
  EXPECT_THAT(stat.text, HasSubstr("ratio n/a"));
  EXPECT_THAT(stat.text, ::testing::Not(HasSubstr("not counted")));
}

TEST(Stat, StillTimesTheCommandsWhenAccessIsDeniedAndNamesTheRemedy) {
  ScriptedCounters counters;
  counters.refusal = EACCES;
  const ScriptedStat stat(counters);
  ASSERT_TRUE(stat.outcome.stopped);
  EXPECT_EQ(stat.outcome.stopped->kind, ErrorKind::Access);
  EXPECT_THAT(stat.outcome.stopped->message,
              ::testing::AnyOf(HasSubstr("perf_event_paranoid"), HasSubstr("CAP_PERFMON")));
  EXPECT_GT(stat.metrics["wall_time"]["mean"], 0);
  EXPECT_TRUE(stat.metrics["cycles"]["mean"].is_null());
}

TEST(Stat, RunsEachCommandOnceARunWhereThereAreNoCounters) {
  ScriptedCounters counters;
  counters.refusal = ENOENT;
  const ScriptedStat stat(counters, "inst_ldst,inst_simd_alu");
  EXPECT_FALSE(stat.outcome.stopped);
  EXPECT_EQ(stat.outcome.samples.commands[0].metrics[0].values.size(), 8U);
}

}  // namespace
}  // namespace m1pmu
