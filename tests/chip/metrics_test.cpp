#include "chip/metrics.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.h"
#include "chip/planner.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using ::testing::HasSubstr;

bool pass_counts(const Pass& pass, const Event& event) {
  const auto same = [&](const Placement& placed) { return placed.event.id == event.id; };
  return std::any_of(pass.begin(), pass.end(), same);
}

bool shares_a_pass(const MetricDefinition& metric, const std::vector<Pass>& passes,
                   const EventTable& table) {
  return std::any_of(passes.begin(), passes.end(), [&](const Pass& pass) {
    return std::all_of(metric.events.begin(), metric.events.end(), [&](const std::string& name) {
      return pass_counts(pass, table.resolve(name));
    });
  });
}

TEST(Metrics, NameOnlyEventsOfTheirChipAndSayWhereTheyAreFrom) {
  for (const Chip& chip : known_chips()) {
    const EventTable table(chip);
    for (const MetricDefinition& metric : metrics_of(table)) {
      for (const std::string& name : metric.events) EXPECT_TRUE(table.find(name)) << name;
      EXPECT_FALSE(table.find(metric.name)) << metric.name;
      EXPECT_FALSE(metric.source.empty());
      EXPECT_TRUE(chip.name == "m1" || !metric.checked) << metric.name;
    }
  }
}

TEST(Metrics, TheSharesFitOnePass) {
  for (const char* chip : {"m1", "m2", "m3", "m4", "m5"}) {
    EXPECT_EQ(plan_passes(EventTable(find_chip(chip)).resolve_list("TopDown")).size(), 1U) << chip;
  }
}

TEST(Metrics, ThePlannerKeepsEachOnesEventsInOnePassAmongAnyOthers) {
  Random random(17);
  for (const Chip& chip : known_chips()) {
    const EventTable table(chip);
    std::vector<MetricDefinition> metrics = metrics_of(table);
    std::vector<Event> others = table.events();
    for (std::size_t trial = 1; trial <= 2; ++trial) {
      random.shuffle(metrics);
      random.shuffle(others);
      std::string list;
      for (std::size_t i = 0; i < 8 * trial; ++i) {
        list.append(metrics[i].name).append(",").append(others[i].label()).append(",");
      }
      const std::vector<Event> events = table.resolve_list(list);
      const std::vector<Pass> passes = plan_passes(events);
      for (std::size_t i = 0; i < 8 * trial; ++i) {
        EXPECT_TRUE(shares_a_pass(metrics[i], passes, table)) << metrics[i].name << " in " << list;
      }
      for (const Event& event : events) {
        const auto counts_it = [&](const Pass& pass) { return pass_counts(pass, event); };
        EXPECT_TRUE(std::any_of(passes.begin(), passes.end(), counts_it)) << event.label();
      }
    }
  }
}

TEST(Metrics, AnUnknownChipGetsTheSharesThatItsNamesAllow) {
  for (const auto& [chip, stall] :
       {std::pair("m3", "MAP_STALL"), {"m5", "MAP_STALL_NONRECOVERY"}}) {
    const EventTable known(find_chip(chip));
    EventTable table(unknown_chip());
    for (const Event& event : known.events()) {
      if (!event.fixed_counter) table.merge(event);
    }
    const MetricDefinition share = metrics_named(table, "processing").at(0);
    EXPECT_EQ(share.formula, std::string(stall) + " / cycles");
    EXPECT_FALSE(share.checked);
    EXPECT_EQ(topdown_list(table), "topdown,units,ratios");
  }
}

TEST(Metrics, AChipWithoutAFormulaOrANameSaysWhichItLacks) {
  EXPECT_THAT(failure_of([] { EventTable(unknown_chip()).resolve_list("topdown"); }).message,
              HasSubstr("no formula for 'topdown' is known on chip unknown"));
  EventTable table(unknown_chip());
  EXPECT_THAT(failure_of([&] { table.resolve_list("mix_branch"); }).message,
              HasSubstr("needs INST_BRANCH"));
  table.merge({.id = {0x123}, .name = "INST_BRANCH", .name_inferred = true});
  EXPECT_EQ(table.resolve_list("mix_branch").at(0).id, EventId{0x123});
}

}  // namespace
}  // namespace m1pmu
