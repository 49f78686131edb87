#include "experiment/profile/sampling_plan.h"

#include <gmock/gmock.h>

#include <set>

#include "experiment/scripted_m1.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

SamplingPlan sampling_on_m1(const SamplingChoices& choices, ScriptedCounters counters = {}) {
  return plan_sampling(choices, scattered_m1(), scattered_m1_pmus(), EventTable(find_chip("m1")),
                       counters);
}

const std::vector<SampledEvent>& events_in(const SamplingPlan& plan) {
  return plan.part.entry.as<ProfileEntry>().events;
}

struct WithoutPmu final : ProgramCounters {
  int open(const CountedGroup& group, const PerfOptions&) override {
    return group.front().perf.type == PERF_TYPE_SOFTWARE ? 0 : ENOENT;
  }
  std::vector<std::optional<PerfReading>> finish() override { return {}; }
};

SamplingPlan sampling_without_pmu(const SamplingChoices& choices) {
  WithoutPmu counters;
  return plan_sampling(choices, {.cpus = {{.core = CoreType::Performance}}}, {},
                       EventTable(find_chip("m1")), counters);
}

TEST(SamplingPlan, TakesTheSharesUnitsAndMissesOfAnM1InTwoPassesOnItsPerformanceCores) {
  const SamplingPlan plan = sampling_on_m1({});
  EXPECT_THAT(plan.cpus, ElementsAre(1, 2, 5));
  EXPECT_EQ(events_in(plan).front().name, "cycles");
  ASSERT_EQ(plan.events.size(), 3U);
  EXPECT_EQ(plan.events.back().find("page-faults/period=31,"), 0U);
  std::map<std::string, std::set<std::uint64_t>> passes;
  for (const SampledEvent& event : events_in(plan))
    passes[event.name].insert(event.pass.value_or(9));
  EXPECT_THAT(passes["cycles"], ElementsAre(0, 1));
  for (const char* name : {"MAP_STALL", "MAP_REWIND", "MAP_LDST_UOP", "MAP_DISPATCH_BUBBLE"})
    EXPECT_EQ(passes[name], passes["RETIRE_UOP"]) << name;
  for (const char* name : {"LD_UNIT_UOP", "L1D_CACHE_MISS_LD_NONSPEC", "BRANCH_MISPRED_NONSPEC"})
    EXPECT_EQ(passes[name].size(), 1U) << name;
}

TEST(SamplingPlan, PutsTheUsersFirstEventFirstAndSpellsItForApplesDriver) {
  const SamplingPlan plan = sampling_on_m1({.stat = {.events = "BRANCH_MISPRED_NONSPEC"}});
  EXPECT_EQ(events_in(plan).front().name, "BRANCH_MISPRED_NONSPEC");
  EXPECT_EQ(plan.part.perf_names.front(), "e2");
  EXPECT_THAT(plan.events,
              ElementsAre("{apple_firestorm_pmu/config=0x2,period=1000003,name=e0,call-graph=no/uH,"
                          "apple_firestorm_pmu/config=0x8c,period=2000003,name=e1,call-graph=no/uH,"
                          "apple_firestorm_pmu/config=0xcb,period=10007,name=e2/uH}"));
}

TEST(SamplingPlan, GivesEachEventAPrimePeriodOfItsOwnThatTheKernelDoesNotThrottle) {
  for (const std::uint64_t limit : {100'000, 5'000}) {
    const SamplingPlan plan = sampling_on_m1({.most_samples_a_second = limit});
    std::map<std::uint64_t, std::string> owners;
    for (const SampledEvent& event : events_in(plan)) {
      EXPECT_EQ(owners.emplace(event.period, event.name).first->second, event.name);
      for (std::uint64_t turn = 2; turn * turn <= event.period; ++turn)
        ASSERT_NE(event.period % turn, 0U) << event.name;
      // A Firestorm retires at most eight uops in each of its 3.2e9 cycles a second.
      EXPECT_TRUE(event.name != "RETIRE_UOP" || 8 * 3'200'000'000 / event.period < limit);
    }
  }
}

TEST(SamplingPlan, AGivenPeriodLeavesTheCyclesThatRideAlongAlone) {
  const SamplingPlan plan = sampling_on_m1({.stat = {.events = "0xc5"}, .period = 1000});
  EXPECT_EQ(events_in(plan)[0].period, 1009U);
  EXPECT_EQ(events_in(plan)[1].period, 1'000'003U);
}

TEST(SamplingPlan, SamplesTimeAndPageFaultsWithoutAPmuAndSaysSo) {
  const SamplingPlan plan = sampling_without_pmu({});
  EXPECT_THAT(plan.events, ElementsAre("cpu-clock/period=400009,name=e0/uH",
                                       "page-faults/period=31,name=e1,call-graph=no/uH"));
  EXPECT_THAT(plan.part.entry.ran.warnings, ElementsAre(HasSubstr("no PMU")));
}

TEST(SamplingPlan, RefusesToGiveSharesOfAnotherEventThanTheFirst) {
  const Failure failure =
      failure_of([] { sampling_without_pmu({.stat = {.events = "branch-misses,page-faults"}}); });
  EXPECT_EQ(failure.kind, ErrorKind::Access);
  EXPECT_THAT(failure.message, HasSubstr("branch-misses cannot be sampled"));
}

TEST(SamplingPlan, GivesTheRemedyWhenPerfIsNotPermitted) {
  ScriptedCounters counters;
  counters.refusal = EACCES;
  EXPECT_THAT(failure_of([&] { sampling_on_m1({}, counters); }).message,
              testing::ContainsRegex("perf_event_paranoid|CAP_PERFMON"));
}

}  // namespace
}  // namespace m1pmu
