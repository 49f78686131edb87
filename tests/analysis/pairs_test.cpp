#include "analysis/pairs/pairs.h"

#include <gmock/gmock.h>

#include "analysis/pairs/conflicts.h"
#include "analysis/pairs/event_map.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Rate steady_rate(double value) { return {value, {value, value}}; }

// Counts in 1000 repetitions.
struct MadeUpEvent {
  std::uint16_t id;
  std::uint64_t real;
  std::uint64_t fake;
  CounterMask counters = kProgrammableCounters;
};

Entry made_up_pair(const std::string& name, const std::vector<MadeUpEvent>& events,
                   std::array<std::uint64_t, 2> cycles = {500, 500}) {
  Entry entry{.kind = PairEntry{}, .name = name, .tally = {.runs = 1}};
  for (const int side : {0, 1}) {
    Measurement measurement{.name = name + (side == 0 ? "/real" : "/fake"), .repetitions = 1000};
    measurement.counts.cycles = Samples(9, cycles[side]);
    measurement.counts.swept = IdSet({1}, {0xff});
    for (const MadeUpEvent& event : events) {
      for (const Counter counter : event.counters.list()) {
        measurement.counts.samples_of({event.id}, counter) =
            Samples(9, side == 0 ? event.real : event.fake);
      }
    }
    entry.measurements.push_back(measurement);
  }
  return entry;
}

Entry made_up_control(const std::string& name, const std::vector<MadeUpEvent>& events) {
  Entry entry = made_up_pair(name, events, {3000, 1000});
  entry.kind = ControlEntry{};
  for (Measurement& side : entry.measurements) side.control = name;
  return entry;
}

std::vector<PairResult> results_of(std::vector<Entry> entries) {
  return analyze_pairs({{}, std::move(entries)});
}

TEST(Verdict, FollowsTheRates) {
  using enum Verdict;
  const std::vector<std::tuple<double, double, double, Verdict>> cases = {
      {1, 0, 1, Hit},     {1.06, 0.04, 1, Hit}, {16, 0, 1, Hit},       {0.5, 0, 0.5, Hit},
      {17, 0, 1, Only},   {0.76, 0, 1, Only},   {1.08, 0, 1, Only},    {2.1, 0, 1, Only},
      {3, 1, 1, More},    {101, 100, 1, More},  {1.06, 0.06, 1, More}, {2.5, 1, 1, Related},
      {0, 1, 1, Related}, {1, 1.003, 1, Noise}, {0.06, 0.04, 1, Noise}};
  for (const auto& [real, fake, expect, verdict] : cases) {
    EXPECT_EQ(
        to_string(judge_rates(steady_rate(real), steady_rate(fake), expect, MachineNoise::Low)),
        to_string(verdict))
        << real << " against " << fake;
  }
}

TEST(Verdict, IsUnstableWhereTheScatterAllowsAnotherAnswer) {
  EXPECT_EQ(judge_rates({1, {0.8, 1.2}}, {}, 1, MachineNoise::High), Verdict::Unstable);
  EXPECT_EQ(judge_rates({1, {1, 1}}, {0.043, {0.035, 0.06}}, 1, MachineNoise::High),
            Verdict::Unstable);
  EXPECT_EQ(judge_rates({14, {13.91, 14.08}}, {}, 1, MachineNoise::High), Verdict::Unstable);
  EXPECT_EQ(judge_rates({1.2, {1, 1.5}}, {}, 1, MachineNoise::High), Verdict::Unstable);
  EXPECT_EQ(judge_rates({0.56, {0.49, 0.66}}, {}, 0.5, MachineNoise::High), Verdict::Unstable);
  EXPECT_EQ(judge_rates({0.1, {0, 0.12}}, {}, 1, MachineNoise::High), Verdict::Unstable);
  EXPECT_EQ(judge_rates({0.5, {0, 3}}, {}, 1, MachineNoise::High), Verdict::Unstable);
  EXPECT_EQ(judge_rates(steady_rate(1), {0, {0, 0.6}}, 1, MachineNoise::High), Verdict::Unstable);
  EXPECT_EQ(judge_rates({5, {4, 6}}, {5, {4, 6}}, 1, MachineNoise::High), Verdict::Unstable);
}

TEST(Verdict, IsOnlyForARateThatVariesWhereTheControlsReadSteadily) {
  Entry pair = made_up_pair("p", {{1, 1000, 0, CounterMask::of(7)}});
  pair.measurements[0].counts.samples_of({1}, 7) = {900,  900,  900,  900, 1000,
                                                    1600, 1600, 1600, 1600};
  Entry control = made_up_control("c", {{1, 1000, 1000, CounterMask::of(7)}});
  EXPECT_EQ(results_of({control, pair})[0].findings.at(0).verdict, Verdict::Only);
  control.measurements[0].counts.series = pair.measurements[0].counts.series;
  control.measurements[1].counts.series = pair.measurements[0].counts.series;
  EXPECT_EQ(results_of({control, pair})[0].findings.at(0).verdict, Verdict::Unstable);
}

TEST(Pairs, ListHitsNearestToTheExpectedRateFirstAndLeaveOutSilentEvents) {
  const PairResult result = results_of({made_up_pair(
      "p",
      {{1, 700, 700}, {2, 3000, 2000}, {3, 2000, 0}, {4, 800, 0}, {5, 1000, 0}, {6, 20, 0}})})[0];
  std::vector<int> ids;
  ids.reserve(result.findings.size());
  for (const Finding& finding : result.findings) ids.push_back(finding.event.value);
  EXPECT_THAT(ids, ElementsAre(5, 4, 3, 2, 1));
}

TEST(Pairs, GiveASignedDifferenceWhereTheFakeCountsMore) {
  const Finding finding = results_of({made_up_pair("p", {{1, 1000, 4000}})})[0].findings.at(0);
  EXPECT_EQ(finding.delta.value, -3);
  EXPECT_EQ(finding.delta.interval.low, -3);
}

TEST(Pairs, MarkEachEventExactOrNoisy) {
  Entry entry = made_up_pair("p", {{1, 1000, 0}, {2, 1000, 0}});
  entry.measurements[0].counts.samples_of({2}, 4)[3] = 1001;
  const PairResult result = results_of({entry})[0];
  EXPECT_EQ(result.find({1})->exact, true);
  EXPECT_EQ(result.find({2})->exact, false);
}

TEST(Pairs, LeaveOutAnEventThatOneSideDidNotMeasure) {
  Entry entry = made_up_pair("p", {{1, 1000, 0}});
  entry.measurements[1].counts = {.swept = IdSet({2}, {3})};
  EXPECT_THAT(results_of({entry})[0].findings, IsEmpty());
}

TEST(Pairs, ClaimNothingFromOneRun) {
  Entry entry = made_up_pair("p", {{1, 1000, 0}});
  for (Series& series : entry.measurements[0].counts.series) series.samples.resize(1);
  EXPECT_EQ(results_of({entry})[0].findings.at(0).verdict, Verdict::Unstable);
}

TEST(Pairs, AreFoundByNameEvenWithColons) {
  const Recording recording{{}, {made_up_pair("a:b", {{1, 1000, 0}})}};
  const Timings none(recording);
  const auto results = analyze_named_pairs(recording, {"a:b/real:a:b/fake", "a:b/reel:x"}, none);
  EXPECT_EQ(results.at(0).findings.at(0).verdict, Verdict::Hit);
  EXPECT_TRUE(results.at(1).failure);
  EXPECT_EQ(failure_of([&] { analyze_named_pairs(recording, {"a"}, none); }).kind,
            ErrorKind::Usage);
}

TEST(Timing, IsLearntFromControlsAndNotFromOtherPairs) {
  const Entry pair = made_up_pair("p", {{1, 2000, 0}, {2, 2000, 0}}, {2000, 30});
  const Entry control = made_up_control("c", {{1, 2500, 0}, {2, 1000, 1000}});
  const Entry like_a_control = made_up_pair("q", {{2, 3000, 1000}}, {3000, 1000});
  const PairResult result = results_of({control, pair, like_a_control})[0];
  EXPECT_EQ(result.find({1})->verdict, Verdict::Timing);
  EXPECT_EQ(result.find({2})->verdict, Verdict::Hit);
}

TEST(Timing, TakesAStallCounterFromOneControlButNotAStrayMiss) {
  Recording recording;
  for (const char* name : {"a", "b", "c"}) {
    recording.entries.push_back(made_up_control(name, {{1, 200, 200}, {2, 1000, 1000}}));
  }
  recording.entries.push_back(made_up_control("d", {{1, 2200, 200}, {2, 1000, 0}}));
  EXPECT_EQ(to_string(learn_timing(recording).follows_time), "0x01");
}

TEST(Timing, KnowsASlowClockThatIsSilentInTheControls) {
  const Recording recording{{}, {made_up_control("c", {{1, 21, 7}, {2, 3, 1}, {3, 20, 20}})}};
  EXPECT_EQ(to_string(learn_timing(recording).follows_time), "0x01");
}

TEST(Timing, ComesFromTheControlsOfAPairsOwnRecordingAfterCat) {
  std::vector<Entry> entries = {
      made_up_control("c", {{1, 2500, 0}}), made_up_pair("p", {{1, 1000, 0}}),
      made_up_control("d", {{1, 1000, 1000}}), made_up_pair("q", {{1, 1000, 0}})};
  entries[2].section = entries[3].section = 1;
  const std::vector<PairResult> results = results_of(entries);
  EXPECT_EQ(results.at(0).find({1})->verdict, Verdict::Timing);
  EXPECT_EQ(results.at(1).find({1})->verdict, Verdict::Hit);
}

TEST(Timing, KnowsCyclesUnderAnyIdEvenWithoutControls) {
  const Entry pair = made_up_pair("p", {{0x77, 3000, 1000}}, {3000, 1000});
  EXPECT_EQ(results_of({pair})[0].findings.at(0).verdict, Verdict::Timing);
}

TEST(Timing, TellsInstructionsFromCyclesWhereEachInstructionTakesOne) {
  const Entry pair = made_up_pair("p", {{0x02, 2000, 1000}, {0x8c, 2000, 1000}}, {2000, 1000});
  const PairResult result = analyze_pairs({{.chip = "m1"}, {pair}}).at(0);
  EXPECT_EQ(result.find({0x02})->verdict, Verdict::Timing);
  EXPECT_EQ(result.find({0x8c})->verdict, Verdict::More);
}

TEST(EventMap, GroupsEventsUntilAPairTellsThemApart) {
  const Entry both = made_up_pair("p", {{1, 1000, 0}, {2, 1000, 0}, {3, 1000, 0}});
  const Entry splits = made_up_pair("q", {{3, 1000, 0}});
  const std::vector<PairResult> results = results_of({both, splits});
  const std::vector<MappedEvent> map = map_events(results);
  EXPECT_THAT(map.at(0).same_as, ElementsAre(EventId{2}));
  EXPECT_THAT(map.at(2).same_as, IsEmpty());
  EXPECT_EQ(map.at(2).moves.size(), 2U);
}

TEST(EventMap, DoesNotTakeNotMeasuredForEqual) {
  const Entry both = made_up_pair("p", {{1, 1000, 0}, {2, 1000, 0}});
  for (const std::uint64_t count : {0, 1000}) {
    Entry lacks_one = made_up_pair("q", {{2, count, 0}});
    for (Measurement& side : lacks_one.measurements) side.counts.swept = IdSet({2}, {3});
    const std::vector<PairResult> results = results_of({both, lacks_one});
    EXPECT_THAT(map_events(results).at(0).same_as, IsEmpty());
  }
}

TEST(Pairs, TakeTheCountersFromTheSideWhoseScreeningRunCounted) {
  Entry entry = made_up_pair("p", {{1, 1000, 0, CounterMask::of(3)}});
  entry.measurements[1].counts.series = {
      {{1}, 3, {5000, 0, 0, 0, 0, 0, 0, 0, 0, 0}}, {{1}, 4, {5000}}, {{1}, 5, {5000}}};
  const Finding finding = results_of({entry})[0].findings.at(0);
  EXPECT_EQ(finding.verdict, Verdict::Hit);
  EXPECT_EQ(to_string(finding.counters.value()), "3-5");
}

TEST(Timing, WarnsOfAControlWhoseSidesRanAtOneSpeed) {
  Recording recording{{},
                      {made_up_control("kept", {}), made_up_control("predicted", {}),
                       made_up_pair("p", {{1, 1000, 0}})}};
  recording.entries[1].measurements[0].counts.cycles = Samples(9, 1100);
  EXPECT_THAT(pair_warnings(recording, Timings(recording), analyze_pairs(recording)),
              ElementsAre(HasSubstr("control predicted was dropped")));
}

std::vector<Conflict> m1_conflicts(const Entry& entry) {
  return find_conflicts(results_of({entry}), EventTable(find_chip("m1")));
}

constexpr CounterMask kFiveToSeven{0xe0};

TEST(Conflicts, AreNoneWhereTheTableIsRight) {
  Entry entry = made_up_pair("p", {{0xc5, 1000, 0, kFiveToSeven},
                                   {0xcb, 1000, 0, kFiveToSeven},
                                   {0x8d, 1000, 1000, kFiveToSeven}});
  entry.as<PairEntry>().events = {"branch_cond_mispred_nonspec"};
  EXPECT_THAT(m1_conflicts(entry), IsEmpty());
}

TEST(Conflicts, ReportAnotherMask) {
  const Conflict conflict = m1_conflicts(made_up_pair("p", {{0xbf, 1000, 0}})).at(0);
  EXPECT_EQ(conflict.kind, ConflictKind::Mask);
  EXPECT_EQ(conflict.message, "counted on 2-9, and the table gives 5-7");
}

TEST(Conflicts, ReportAPartThatCountsMoreThanItsWhole) {
  const Conflict conflict = m1_conflicts(made_up_pair("p", {{0xc5, 1000, 0, kFiveToSeven}})).at(0);
  EXPECT_EQ(conflict.kind, ConflictKind::Name);
  EXPECT_THAT(conflict.message, HasSubstr("BRANCH_MISPRED_NONSPEC"));
}

TEST(Pairs, KnowCyclesWithNoControlsWhateverTheLoopCosts) {
  constexpr EventId kTicks{0x33};
  const auto ticking = [&](std::uint64_t cycles, std::uint64_t ticks) {
    return Counts{Samples(9, cycles), {}, {{kTicks, 2, Samples(9, ticks)}}};
  };
  Entry entry{.kind = PairEntry{}, .harness = {ticking(0, 200)}};
  entry.measurements = {{.repetitions = 1000, .counts = ticking(2200, 2200)},
                        {.repetitions = 1000, .counts = ticking(1200, 1200)}};
  EXPECT_EQ(analyze_pairs({{}, {entry}}).at(0).findings.at(0).verdict, Verdict::Timing);
}

TEST(Rates, AllowForAHarnessShareThatReadsHigh) {
  const Rate rate = rate_of(Samples(9, 94), {64, 57, 71}, 100).value();
  EXPECT_DOUBLE_EQ(rate.value, 0.30);
  EXPECT_DOUBLE_EQ(rate.interval.high, 0.37);
}

}  // namespace
}  // namespace m1pmu
