#include "chip/planner.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/random.h"

namespace m1pmu {
namespace {

using ::testing::ElementsAre;

const EventTable& m1_table() {
  static const EventTable table(find_chip("m1"));
  return table;
}

std::vector<Event> random_events(Random& random, std::size_t count) {
  // Few counters in play make clashes common, and masks that overlap without nesting.
  const std::uint64_t in_play = random.next() | 0x80;
  std::vector<Event> events;
  while (events.size() < count) {
    const CounterMask mask{static_cast<std::uint16_t>(random.next() & in_play & 0x3fc)};
    if (mask.empty()) continue;
    Event event{.id = {static_cast<std::uint16_t>(events.size() + 1)}};
    if (random.below(8) != 0) {
      event.counters = mask;
      event.counters_known = true;
    }
    events.push_back(event);
  }
  return events;
}

bool fits_by_brute_force(std::span<const Event> events, std::array<int, kCounterCount> room) {
  if (events.empty()) return true;
  for (const Counter counter : events[0].counters.list()) {
    if (room[counter] == 0) continue;
    --room[counter];
    if (fits_by_brute_force(events.subspan(1), room)) return true;
    ++room[counter];
  }
  return false;
}

std::size_t passes_by_brute_force(std::vector<Event> events) {
  std::sort(events.begin(), events.end(),
            [](const Event& a, const Event& b) { return a.counters.size() < b.counters.size(); });
  std::array<int, kCounterCount> room{};
  for (int passes = 1;; ++passes) {
    room.fill(passes);
    if (fits_by_brute_force(events, room)) return passes;
  }
}

std::vector<Event> events_in(const Pass& pass) {
  std::vector<Event> events;
  for (const Placement& placement : pass) events.push_back(placement.event);
  return events;
}

TEST(Planner, NeedsNoMorePassesThanBruteForceAndPlacesEachEventOnce) {
  Random random(5);
  for (int trial = 0; trial < 600; ++trial) {
    const std::vector<Event> events = random_events(random, 1 + random.below(10));
    const std::vector<Pass> passes = plan_passes(events);
    ASSERT_EQ(passes.size(), passes_by_brute_force(events)) << "trial " << trial;
    std::multiset<EventId> placed;
    for (const Pass& pass : passes) {
      Counter previous = -1;
      for (const Placement& placement : pass) {
        ASSERT_TRUE(placement.event.counters.has(placement.counter));
        ASSERT_LT(std::exchange(previous, placement.counter), placement.counter);
        placed.insert(placement.event.id);
      }
      ASSERT_THAT(first_fit(events_in(pass)), ::testing::Each(::testing::Ne(std::nullopt)));
    }
    for (const Event& event : events) ASSERT_EQ(placed.count(event.id), 1U) << "trial " << trial;
  }
}

TEST(Planner, NamesAClashThatNoSmallerSetMakes) {
  Random random(6);
  for (int trial = 0; trial < 150; ++trial) {
    const std::vector<Event> events = random_events(random, 7);
    std::optional<std::size_t> smallest;
    for (unsigned chosen = 1; chosen < 1U << events.size(); ++chosen) {
      CounterMask usable;
      for (std::size_t i = 0; i < events.size(); ++i) {
        if (chosen >> i & 1) usable = usable | events[i].counters;
      }
      const std::size_t size = std::popcount(chosen);
      if (size > usable.list().size()) smallest = std::min(size, smallest.value_or(size));
    }
    const std::optional<Clash> clash = smallest_clash(events);
    ASSERT_EQ(clash ? std::optional(clash->events.size()) : std::nullopt, smallest);
    if (clash) {
      ASSERT_GT(passes_by_brute_force(clash->events), 1U);
    }
  }
}

TEST(Planner, FitsSixUnrestrictedEventsAndOneOfCounterSevenInAnyOrder) {
  std::vector<Event> events = m1_table().resolve_list("r04,r05,r07,r08,r0a,r0b,inst_ldst");
  EXPECT_EQ(first_fit(events).back(), std::nullopt);
  const Selection expected = selection_of(plan_passes(events).at(0));
  EXPECT_EQ(expected[7], EventId{0x9b});
  Random random(7);
  for (int trial = 0; trial < 20; ++trial) {
    random.shuffle(events);
    const std::vector<Pass> passes = plan_passes(events);
    ASSERT_EQ(passes.size(), 1U);
    EXPECT_EQ(selection_of(passes[0]), expected);
  }
}

TEST(Planner, KeepsCyclesAndInstructionsOnTheirCountersInEveryPass) {
  const auto passes = plan_passes(m1_table().resolve_list("inst_ldst,inst_all,inst_simd_alu,r02"));
  ASSERT_EQ(passes.size(), 2U);
  for (const Pass& pass : passes) {
    ASSERT_EQ(pass.size(), 3U);
    EXPECT_EQ(pass[0].event.id, EventId{0x02});
    EXPECT_EQ(pass[1].event.id, EventId{0x8c});
    EXPECT_THAT((std::array{pass[0].counter, pass[1].counter, pass[2].counter}),
                ElementsAre(0, 1, 7));
  }
}

TEST(Planner, GivesAnEventWithUnknownCountersTheLikeliestThatIsSpare) {
  const auto counter_of_unknown = [](std::string_view list) {
    const Selection selection = selection_of(plan_passes(m1_table().resolve_list(list)).at(0));
    return std::find(selection.begin(), selection.end(), EventId{0x33}) - selection.begin();
  };
  EXPECT_EQ(counter_of_unknown("r33,inst_branch,inst_int_ld,r04,r05,r07,r08"), 7);
  EXPECT_EQ(counter_of_unknown("r33,inst_ldst"), 6);
  EXPECT_EQ(counter_of_unknown("r33,inst_ldst,inst_branch,inst_int_ld"), 4);
}

TEST(Planner, GivesOnePassForNoEvents) { EXPECT_EQ(plan_passes({}).size(), 1U); }

}  // namespace
}  // namespace m1pmu
