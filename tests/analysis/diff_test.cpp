#include "analysis/compare/diff.h"

#include <gmock/gmock.h>

#include "made_up_readings.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each event's rates in the measurements "m0", "m1"...
Recording recording_of_rates(const std::map<std::uint16_t, std::vector<double>>& events) {
  Recording recording;
  for (std::size_t row = 0; row < events.begin()->second.size(); ++row) {
    MadeUpRates rates;
    for (const auto& [id, column] : events) rates[id] = column.at(row);
    const std::string name = "m" + std::to_string(row);
    recording.entries.push_back({.name = name, .measurements = {made_up_measurement(name, rates)}});
  }
  return recording;
}

// "1=5", "2,3=6,7"
std::vector<std::string> matches_in(const Diff& diff) {
  const auto joined = [](const std::vector<EventId>& ids) {
    std::string text;
    for (const EventId id : ids) text += (text.empty() ? "" : ",") + std::to_string(id.value);
    return text;
  };
  std::vector<std::string> matches;
  matches.reserve(diff.matches.size());
  for (const EventMatch& match : diff.matches)
    matches.push_back(joined(match.a) + "=" + joined(match.b));
  return matches;
}

TEST(Diff, MatchesByBehaviourWhereIdsAreSwapped) {
  const Diff diff = diff_recordings(
      recording_of_rates({{1, {1, 0, 0}}, {2, {0, 1, 0}}, {3, {0, 0, 1}}, {4, {9, 9, 9}}}),
      recording_of_rates({{2, {1, 0, 0}}, {3, {0, 0.9, 0}}, {1, {0, 0, 1}}, {5, {1, 1, 0}}}));
  EXPECT_FALSE(diff.same_ids);
  EXPECT_THAT(matches_in(diff), ElementsAre("1=2", "2=3", "3=1"));
  EXPECT_THAT(diff.only_in_a, ElementsAre(EventId{4}));
  EXPECT_THAT(diff.only_in_b, ElementsAre(EventId{5}));
}

TEST(Diff, GroupsEventsThatNothingTellsApart) {
  const Diff diff = diff_recordings(recording_of_rates({{1, {1, 0}}, {2, {1, 0}}, {3, {0, 1}}}),
                                    recording_of_rates({{7, {1, 0}}, {8, {1.01, 0}}, {9, {0, 1}}}));
  EXPECT_THAT(matches_in(diff), ElementsAre("1,2=7,8", "3=9"));
  EXPECT_TRUE(diff.matches.front().ambiguous());
}

TEST(Diff, TellsEventsApartByOneMeasurementUnlessItRanOnlyOnce) {
  const std::vector<double> common(100, 2);
  std::vector<double> odd = common;
  odd.back() = 3.3;
  Recording a = recording_of_rates({{1, common}, {2, odd}});
  const Recording b = recording_of_rates({{7, odd}, {8, common}});
  EXPECT_THAT(matches_in(diff_recordings(a, b)), ElementsAre("1=8", "2=7"));

  for (Series& series : a.entries.back().measurements.front().counts.series)
    series.samples.resize(1);
  EXPECT_THAT(matches_in(diff_recordings(a, b)), ElementsAre("1,2=7,8"));
}

TEST(Diff, SaysWhatChangedBetweenTwoRunsOfOneChip) {
  Recording a =
      recording_of_rates({{1, {1, 0}}, {2, {0, 1}}, {3, {1, 1}}, {4, {5, 0.1}}, {5, {0, 7}}});
  Recording b = recording_of_rates({{1, {1, 0}}, {2, {0, 1}}, {3, {1, 1}}, {4, {5, 30}}});
  a.entries.back().measurements.front().counts.cycles = {2000};
  b.entries.back().measurements.front().counts.cycles = {9000};
  const Diff diff = diff_recordings(a, b);
  EXPECT_TRUE(diff.same_ids);
  ASSERT_THAT(matches_in(diff), ElementsAre("1=1", "2=2", "3=3", "4=4", "5=5"));
  EXPECT_THAT(diff.matches.at(0).rates.changes, IsEmpty());
  EXPECT_EQ(diff.matches.at(3).basis, MatchBasis::Id);
  ASSERT_EQ(diff.matches.at(3).rates.changes.size(), 1U);
  EXPECT_EQ(diff.matches.at(3).rates.changes.front().measurement, "m1");
  EXPECT_EQ(diff.matches.at(4).rates.changes.at(0).b, 0);
  EXPECT_EQ(diff.cycles.compared, 1U);
  EXPECT_EQ(diff.cycles.changes.at(0).b, 9);
}

TEST(Diff, NoticesOneEventThatMovedAmongManyThatStayed) {
  const Diff diff = diff_recordings(
      recording_of_rates({{1, {1, 0, 0}}, {2, {0, 1, 0}}, {3, {0, 0, 1}}, {4, {4, 4, 0}}}),
      recording_of_rates({{1, {1, 0, 0}}, {2, {0, 1, 0}}, {3, {0, 0, 1}}, {9, {4, 4, 0}}}));
  EXPECT_TRUE(diff.same_ids);
  EXPECT_THAT(matches_in(diff), ElementsAre("1=1", "2=2", "3=3", "4=9"));
}

TEST(Diff, TakesIdsAtTheirWordOnlyWhenToldTo) {
  const Recording a = recording_of_rates({{1, {0.9}}});
  const Recording b = recording_of_rates({{1, {0.1}}});
  EXPECT_THAT(diff_recordings(a, b).matches, IsEmpty());
  EXPECT_THAT(matches_in(diff_recordings(a, b, IdTrust::Assumed)), ElementsAre("1=1"));
}

TEST(Diff, ComparesOnlyTheSameCodeUnderTheSameName) {
  Recording a = recording_of_rates({{1, {1, 2, 3}}});
  Recording b = recording_of_rates({{1, {1, 9}}});
  a.entries.at(1).measurements.front().code = {1};
  b.entries.at(1).measurements.front().code = {2};
  const Diff diff = diff_recordings(a, b);
  EXPECT_EQ(diff.shared, 1U);
  EXPECT_THAT(diff.other_code, ElementsAre("m1"));
  EXPECT_THAT(diff.measured_only_in_a, ElementsAre("m2"));
  EXPECT_THAT(diff.matches.at(0).rates.changes, IsEmpty());

  b.entries.erase(b.entries.begin());
  EXPECT_THAT(failure_of([&] { diff_recordings(a, b); }).message,
              testing::HasSubstr("no measurement in common"));
}

TEST(Diff, SuggestsOnlyNamesThatASideLacks) {
  const EventTable m1(find_chip("m1"));
  const EventTable unnamed(unknown_chip());
  EXPECT_THAT(suggested_names({{0x11}}, unnamed, {{0x8c}}, m1), ElementsAre("INST_ALL"));
  EXPECT_THAT(suggested_names({{0x8c}}, m1, {{0x11}}, unnamed), IsEmpty());
  EXPECT_THAT(suggested_names({{0x8c}}, m1, {{0x8c}}, m1), IsEmpty());
}

}  // namespace
}  // namespace m1pmu
