#include "import/readings/window_share.h"

#include <gmock/gmock.h>

#include <functional>

namespace m1pmu {
namespace {

constexpr std::uint64_t kCopies = 1000;
constexpr EventId kPlanted{0x40};

// The share learnt for an event, given its count in a test of some instructions and cycles.
std::uint64_t share_learnt(
    const std::function<std::uint64_t(std::uint64_t, std::uint64_t)>& count) {
  Recording pages;
  for (const std::uint64_t length : {1, 1, 1, 4, 8, 61}) {
    for (const std::uint64_t slowness : {1, 3, 20}) {
      const std::uint64_t instructions = kCopies * length;
      const std::uint64_t cycles = instructions / 8 * slowness;
      Measurement test{.repetitions = kCopies};
      test.counts.swept = IdSet({0x01}, {0xff});
      test.counts.samples_of({0x02}, std::nullopt) = {cycles + 30};
      test.counts.samples_of({0x8c}, std::nullopt) = {instructions + 1};
      test.counts.samples_of(kPlanted, std::nullopt) = {count(instructions, cycles)};
      pages.entries.push_back({.measurements = {test}});
    }
  }
  for (const Series& one : learn_window_share(pages).series) {
    if (one.event == kPlanted) return one.samples.at(0);
  }
  return 0;
}

TEST(WindowShare, IsWhatEveryTestCountsAtTheLeast) {
  EXPECT_EQ(share_learnt([](auto, auto cycles) { return cycles > 2000 ? 500 : 3; }), 3U);
}

TEST(WindowShare, OfATwinOfCyclesIsThatOfCycles) {
  EXPECT_EQ(share_learnt([](auto, auto cycles) { return cycles + 28; }), 30U);
}

TEST(WindowShare, LeavesOutWhatEachInstructionAdds) {
  EXPECT_EQ(share_learnt([](auto instructions, auto) { return instructions / 20 + 11; }), 11U);
  EXPECT_EQ(share_learnt([](auto instructions, auto) { return 2 * instructions; }), 0U);
}

TEST(WindowShare, IsEmptyWithoutATestThatHasNoLoop) {
  EXPECT_THAT(learn_window_share({}).series, testing::IsEmpty());
}

}  // namespace
}  // namespace m1pmu
