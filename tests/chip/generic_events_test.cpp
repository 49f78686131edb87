#include "chip/generic_events.h"

#include <gmock/gmock.h>

#include "chip/events.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

TEST(GenericEvents, ResolveToApplesNearestEventOnEveryChip) {
  const std::map<std::string, std::string> nearest = {
      {"cache-misses", "L1D_CACHE_MISS_LD_NONSPEC"},
      {"L1-dcache-load-misses", "L1D_CACHE_MISS_LD_NONSPEC"},
      {"l1-dcache-misses:u", "L1D_CACHE_MISS_LD_NONSPEC"},
      {"L1-dcache-store-misses", "L1D_CACHE_MISS_ST_NONSPEC"},
      {"L1-icache-load-misses", "L1I_CACHE_MISS_DEMAND"},
      {"dTLB-load-misses", "L1D_TLB_MISS_NONSPEC"},
      {"iTLB-load-misses", "L1I_TLB_MISS_DEMAND"},
      {"idle-cycles-backend", "MAP_STALL"}};
  for (const Chip& chip : known_chips()) {
    const EventTable table(chip);
    for (const auto& [generic, apple] : nearest) {
      EXPECT_EQ(table.resolve_list(generic).at(0).name, apple);
      EXPECT_EQ(table.search(generic).at(0).name, apple);
    }
  }
}

TEST(GenericEvents, NameOnlyEventsThatAppleHas) {
  const EventTable newest(find_chip("m5"));
  for (const GenericEvent& generic : generic_events()) {
    EXPECT_EQ(newest.stand_in_for(generic).has_value(), !generic.nearest.empty()) << generic.name;
  }
}

TEST(GenericEvents, AStandInIsAnnouncedAndNeverNamesAnotherToolsCount) {
  EventTable table(find_chip("m1"));
  std::vector<std::string> heard;
  table.watch_stand_ins([&](const GenericEvent& asked, const Event& taken) {
    heard.push_back(asked.name + " " + taken.name);
  });
  table.resolve_list("branch-misses,DTLB-LOADS,inst_ldst");
  EXPECT_THAT(heard, ::testing::ElementsAre("dTLB-loads L1D_TLB_ACCESS"));
  EXPECT_FALSE(table.may_resolve("cache-misses"));
}

TEST(GenericEvents, OneWithNoStandInIsRefusedWithTheReason) {
  const EventTable table(find_chip("m1"));
  const std::map<std::string, std::string> reasons = {
      {"LLC-loads", "none of Apple's named events comes near"},
      {"LLC-load-misses", "lacks Apple's nearest event"},
      {"page-faults", "only `m1pmu stat` and `profile` take it"},
      {"cache-mises", "Did you mean cache-misses"}};
  for (const auto& reason : reasons) {
    EXPECT_THAT(failure_of([&] { table.resolve(reason.first); }).message,
                ::testing::HasSubstr(reason.second));
  }
}

}  // namespace
}  // namespace m1pmu
