#include "chip/plan.h"

#include <gmock/gmock.h>

#include <map>

#include "base/random.h"

namespace m1pmu {
namespace {

// The masks in which the driver that was posted in November 2026 differs from Apple.
Event as_the_posted_driver_has_it(Event event, const Chip& chip) {
  const std::map<std::string, std::uint16_t> masks = {
      {"m3 INST_BRANCH_COND", 0x3fc}, {"m3 INST_INT_ST", 0x0e0}, {"m4 INST_INT_ST", 0x0fc}};
  const auto found = masks.find(std::string(chip.name) + " " + event.name);
  if (found != masks.end()) event.counters.bits = found->second;
  return event;
}

void expect_perf_counts_each(const std::vector<Event>& events, const EventTable& table) {
  for (const PerfOrder& order : make_plan(events, table).perf) {
    EXPECT_TRUE(order.works);
    std::vector<Event> opened;
    for (const Event& event : order.events) {
      opened.push_back(as_the_posted_driver_has_it(event, table.chip()));
    }
    const auto counters = first_fit(opened);
    for (std::size_t i = 0; i < opened.size(); ++i) {
      const Event& event = order.events[i];
      ASSERT_TRUE(counters[i] == event.fixed_counter || event.counters.has(counters[i].value()))
          << table.chip().name << ": " << event.name << " goes on " << *counters[i];
    }
  }
}

TEST(PlanForPerf, ThePostedDriverPutsEachEventWhereItCounts) {
  Random random(3);
  for (const Chip& chip : known_chips()) {
    const EventTable table(chip);
    for (const char* list : {"inst_branch_cond", "inst_int_st", "inst_branch_cond,inst_int_st"}) {
      expect_perf_counts_each(table.resolve_list(list), table);
    }
    std::vector<Event> events = table.resolve_list("inst_*,map_*");
    for (int size = 1; size <= 12; ++size) {
      random.shuffle(events);
      expect_perf_counts_each({events.begin(), events.begin() + size}, table);
    }
  }
}

TEST(PlanForPerf, AnOrderThatThePostedDriverMisplacesIsNotSaidToWork) {
  const EventTable table(find_chip("m3"));
  const Plan plan = make_plan(table.resolve_list("inst_branch_cond,inst_int_st"), table);
  EXPECT_EQ(plan.first_fit.at(0).silent_in_perf, 2);
  EXPECT_EQ(plan.first_fit.at(1).silent_in_perf, 5);
  ASSERT_EQ(plan.orders.at(0).size(), 8);
  EXPECT_EQ(plan.orders[0][5].name, "INST_BRANCH_COND");
  EXPECT_EQ(plan.orders[0][7].name, "INST_INT_ST");
}

TEST(Parts, TheMacBookNeoHasThePmuOfAnM4) {
  for (const auto& [midr, core] :
       {std::pair(0x611f0600, CoreType::Efficiency), {0x611f0610, CoreType::Performance}}) {
    const std::optional<Part> part = identify_part(midr);
    ASSERT_TRUE(part);
    EXPECT_EQ(part->chip->name, "m4");
    EXPECT_EQ(part->core, core);
  }
}

}  // namespace
}  // namespace m1pmu
