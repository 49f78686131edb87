#include "backend/hardware/perf_plan.h"

#include <gmock/gmock.h>

#include "backend/hardware/handler_share.h"
#include "backend/hardware/preemption.h"
#include "base/random.h"
#include "chip/events.h"
#include "chip/planner.h"

namespace m1pmu {
namespace {

PerfPmu firestorm_perf_pmu() { return {"apple_firestorm_pmu", 9, {4}, 8, {9, 0x02}, {9, 0x8c}}; }

TEST(PerfPlan, FirstFitPlacesEveryPassOfThePlanner) {
  const EventTable table(find_chip("m1"));
  Random random(7);
  for (int round = 0; round < 200; ++round) {
    std::vector<Event> events = table.events();
    random.shuffle(events);
    events.resize(12);
    for (const Pass& pass : plan_passes(events)) {
      std::vector<Event> opened;
      for (const PerfSlot& slot :
           plan_perf_events(firestorm_perf_pmu(), table.chip(), selection_of(pass))) {
        opened.push_back(table.at({static_cast<std::uint16_t>(slot.event.config)}));
      }
      EXPECT_THAT(first_fit(opened), testing::Each(testing::Ne(std::nullopt)));
    }
  }
}

// The posted driver would put the first on PMC2 and the second on PMC5.
TEST(PerfPlan, AnM3sEventsArePushedOnToCountersThatCountThem) {
  const PerfPmu pmu{"apple_everest_pmu", 9, {4}, 16, {9, 0x02}, {9, 0x8c}};
  const EventTable table(find_chip("m3"));
  for (const auto& [name, counter] : {std::pair("inst_branch_cond", 5), {"inst_int_st", 7}}) {
    const std::vector<Event> events = {table.resolve(name)};
    const std::vector<PerfSlot> slots =
        plan_perf_events(pmu, table.chip(), selection_of(plan_passes(events).at(0)));
    ASSERT_EQ(slots.size(), counter + 1) << name;
    EXPECT_EQ(slots.back().event.config, events[0].id.value);
    EXPECT_TRUE(slots[2].event == pmu.cycles && slots[2].counters.empty());
  }
}

TEST(PerfPlan, AnIdOnSeveralCountersIsOpenedOnce) {
  Selection selection{};
  selection[2] = selection[9] = {0x9b};
  selection[7] = {0x8c};
  const std::vector<PerfSlot> slots =
      plan_perf_events(firestorm_perf_pmu(), find_chip("m1"), selection);
  ASSERT_EQ(slots.size(), 3);
  EXPECT_EQ(to_string(slots[1].counters), "1,7");
  EXPECT_EQ(to_string(slots[2].counters), "2,9");
}

TEST(PerfPlan, ApplesIdsAreNeverGivenToAVirtualMachinesPmu) {
  const PerfPmu emulated{"armv8_pmuv3", 7, {0}, 16, {7, 0x11}, {7, 0x08}};
  Selection selection{};
  selection[5] = {0xbf};
  EXPECT_EQ(plan_perf_events(emulated, find_chip("m1"), selection).size(), 2);
  EXPECT_EQ(plan_perf_events(emulated, unknown_chip(), selection).size(), 3);
}

TEST(PreemptionPolicy, AShortRunThatWasSwitchedOutIsAlwaysTakenAgain) {
  PreemptionPolicy policy;
  for (int run = 0; run < 100; ++run) EXPECT_TRUE(policy.spoils(1, 500'000));
  EXPECT_TRUE(policy.spoils(1000, 100'000'000));
  EXPECT_FALSE(policy.spoils(0, 500'000));
}

TEST(PreemptionPolicy, ALongRunIsKeptOnlyWhileRetakingFails) {
  PreemptionPolicy policy;
  for (int run = 0; run < PreemptionPolicy::kRetakes; ++run) {
    EXPECT_TRUE(policy.spoils(3, 50'000'000));
  }
  EXPECT_FALSE(policy.spoils(3, 50'000'000));
  EXPECT_FALSE(policy.spoils(0, 1000));
  EXPECT_FALSE(policy.spoils(3, 50'000'000));
  EXPECT_FALSE(policy.spoils(0, 50'000'000));
  EXPECT_TRUE(policy.spoils(3, 50'000'000));
}

TEST(PreemptionPolicy, AThreadThatSleepsBeforeARunIsSwitchedOutExactlyOnce) {
  PreemptionPolicy policy(true);
  for (const std::uint64_t switches : {0, 1, 2}) {
    Reading reading;
    policy.mark(switches, reading);
    EXPECT_EQ(reading.disturbed, switches != 1);
    EXPECT_EQ(reading.preempted, switches == 2);
  }
}

// Each pass of this handler counts 40 cycles, on two counters, and 9 instructions.
Reading without_handler(std::uint64_t faults, std::optional<std::uint64_t> freeze_after) {
  const Chip& chip = find_chip("m1");
  RunRequest request{.freeze_after = freeze_after};
  request.selection[2] = EventTable(chip).cycles().id;
  Reading reading{.counts = {50 * faults, 12 * faults, 50 * faults},
                  .time = Seconds(1),
                  .handled_faults = faults};
  subtract_handler(reading, request, chip, [&](const RunRequest& rehearsal) {
    EXPECT_EQ(rehearsal.selection, request.selection);
    EXPECT_FALSE(rehearsal.freeze_after);
    const std::uint64_t passes = rehearsal.rehearsed_faults;
    return Reading{.counts = {40 * passes, 9 * passes, 40 * passes}};
  });
  return reading;
}

TEST(HandlerShare, IsTakenOffEveryCounterForEachFault) {
  for (const std::uint64_t faults : {1, 7, 123'457}) {
    const Reading reading = without_handler(faults, {});
    EXPECT_EQ(reading.counts, (Reading{.counts = {10 * faults, 3 * faults, 10 * faults}}.counts));
    EXPECT_FALSE(reading.time) << "the clock rate would come out too low";
  }
}

TEST(HandlerShare, StaysInTheClocksOfATimeline) {
  EXPECT_EQ(without_handler(2, 100).counts, (Reading{.counts = {100, 6, 100}}.counts));
}

}  // namespace
}  // namespace m1pmu
