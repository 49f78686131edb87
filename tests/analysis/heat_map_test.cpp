#include "analysis/overview/heat_map.h"

#include <gtest/gtest.h>

namespace m1pmu {
namespace {

constexpr EventId kHeatEvent{0x40};

// An imported page of one instruction, with the event's count per repetition if it was read.
Entry heat_page(const std::string& name, std::uint32_t word, std::optional<std::uint64_t> count) {
  Measurement measurement{.name = name, .code = {word}};
  if (count) measurement.counts.samples_of(kHeatEvent, std::nullopt) = Samples(3, *count);
  return {.kind = FormEntry{name}, .name = name, .measurements = {measurement}};
}

TEST(HeatMaps, AverageThePagesOfAClassAndKeepNotMeasuredApartFromZero) {
  const Recording recording{
      .entries = {heat_page("ldr", 0xf9400020, std::nullopt), heat_page("add", 0x8b020020, 1),
                  heat_page("mul", 0x9b027c20, 0), heat_page("sub", 0xcb020020, 3)}};
  const std::vector<HeatMap> maps = heat_maps(recording, {});
  ASSERT_EQ(maps.size(), 1U);
  EXPECT_EQ(maps[0].axis, HeatMap::Axis::Classes);
  std::vector<std::string> classes;
  for (const HeatMap::Column& column : maps[0].columns) classes.push_back(column.name);
  EXPECT_EQ(classes, std::vector<std::string>({"add", "multiply", "load"}));
  EXPECT_EQ(maps[0].rows.at(kHeatEvent), HeatMap::Row({2.0, 0.0, std::nullopt}));
}

TEST(HeatMaps, ShowNoChangeWhereAPairOnlyTakesLonger) {
  const auto pair_with = [](Verdict verdict) {
    return PairResult{.findings = {{.event = kHeatEvent, .verdict = verdict, .delta = {2}}}};
  };
  const std::vector<PairResult> pairs{pair_with(Verdict::Hit), pair_with(Verdict::Timing), {}};
  const std::vector<HeatMap> maps = heat_maps({}, pairs);
  ASSERT_EQ(maps.size(), 1U);
  EXPECT_EQ(maps[0].rows.at(kHeatEvent), HeatMap::Row({2.0, 0.0, std::nullopt}));
}

}  // namespace
}  // namespace m1pmu
