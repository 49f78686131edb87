#include "analysis/curves/knees.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/random.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using CurveGrid = std::vector<std::int64_t>;
using CurveShape = std::function<double(double)>;

CurveGrid even_grid(std::int64_t low, std::int64_t high, std::int64_t step) {
  CurveGrid grid;
  for (std::int64_t n = low; n <= high; n += step) grid.push_back(n);
  return grid;
}

CurveGrid growing_grid(double low, double high, double factor) {
  CurveGrid grid;
  for (int i = 0; low * std::pow(factor, i) <= high; ++i) {
    grid.push_back(std::llround(low * std::pow(factor, i)));
  }
  return grid;
}

// The intervals are empty, so noise shows only as scatter between the points.
std::vector<CurvePoint> curve_on(const CurveGrid& grid, const CurveShape& shape) {
  std::vector<CurvePoint> curve;
  for (const std::int64_t n : grid) {
    const double value = shape(static_cast<double>(n));
    curve.push_back({n, {value, {value, value}}});
  }
  return curve;
}

std::vector<std::int64_t> knees_on(const CurveGrid& grid, const CurveShape& shape) {
  std::vector<std::int64_t> places;
  for (const Knee& knee : find_knees(curve_on(grid, shape))) places.push_back(knee.at);
  return places;
}

double normal_noise(Random& random) {
  return std::sqrt(-2 * std::log(1 - random.fraction())) * std::cos(2 * M_PI * random.fraction());
}

double miss_rate_past(double capacity, double n) { return std::max(0.0, 1 - capacity / n); }

TEST(Knees, AStepIsAtTheLastPointBeforeIt) {
  const auto knees =
      find_knees(curve_on(even_grid(10, 200, 10), [](double n) { return n <= 75 ? 300 : 600; }));
  ASSERT_EQ(knees.size(), 1);
  EXPECT_EQ(knees[0].at, 70);
  EXPECT_EQ(knees[0].interval.low, 70);
  EXPECT_EQ(knees[0].interval.high, 80);
  EXPECT_EQ(knees[0].before, 300);
  EXPECT_EQ(knees[0].after, 600);
}

TEST(Knees, AFallIsAKneeToo) {
  EXPECT_THAT(knees_on(even_grid(1, 40, 1), [](double n) { return n <= 17 ? 6 : 2; }),
              ElementsAre(17));
}

TEST(Knees, ARampsKneeIsWhereItBeginsHoweverDenseThePoints) {
  for (const std::int64_t step : {1, 4, 40}) {
    EXPECT_THAT(
        knees_on(even_grid(40, 2000, step), [](double n) { return miss_rate_past(160, n); }),
        ElementsAre(160));
    EXPECT_THAT(
        knees_on(even_grid(40, 2000, step), [](double n) { return std::max(600.0, 525 + n / 8); }),
        ElementsAre(600));
  }
}

TEST(Knees, ARampIsFollowedBackToBetweenTwoPoints) {
  for (const double capacity : {600, 640, 768, 900, 950}) {
    const auto knees = find_knees(curve_on(growing_grid(16, 65536, 2),
                                           [&](double n) { return miss_rate_past(capacity, n); }));
    ASSERT_EQ(knees.size(), 1);
    EXPECT_NEAR(knees[0].at, capacity, 1);
    EXPECT_LE(knees[0].interval.low, capacity);
    EXPECT_GE(knees[0].interval.high, capacity);
  }
}

TEST(Knees, ThreeClosePointsAreNotFollowedFarBack) {
  const CurveGrid grid = {600, 800, 1000, 1300, 1301, 1302, 1600, 2000};
  EXPECT_THAT(knees_on(grid, [](double n) { return std::clamp((n - 1200) / 100, 0.0, 2.0); }),
              ElementsAre(1000));
}

TEST(Knees, AStepOrABendOnASlopeIsFound) {
  const CurveGrid grid = even_grid(0, 1000, 10);
  EXPECT_THAT(knees_on(grid, [](double n) { return 100 + n / 8 + (n > 330 ? 90 : 0); }),
              ElementsAre(330));
  EXPECT_THAT(knees_on(grid, [](double n) { return n + 7 * std::max(0.0, n - 500); }),
              ElementsAre(500));
}

TEST(Knees, EachLevelOfAMemoryHierarchyHasItsKnee) {
  const auto latency = [](double n) {
    return 4 + 12 * miss_rate_past(128, n) + 6 * miss_rate_past(2048, n) +
           280 * miss_rate_past(16384, n);
  };
  EXPECT_THAT(knees_on(growing_grid(8, 200'000, M_SQRT2), latency), ElementsAre(128, 2048, 16384));
}

TEST(Knees, AStepSoonAfterAGentleRampIsAKneeOfItsOwn) {
  const auto latency = [](double n) {
    return 10 + 12 * miss_rate_past(2048, n) + (n > 3072 ? 25 : 0);
  };
  const CurveGrid grid = {547, 820, 1230, 1845, 2048, 2112, 2304, 2768, 3072, 3328, 4152, 6228};
  EXPECT_THAT(knees_on(grid, latency), ElementsAre(2048, 3072));
}

TEST(Knees, TheIntervalHoldsAKneeThatIsJustBeforeAPoint) {
  const CurveGrid grid = {32, 48, 72, 108, 162, 163, 164, 168, 176, 192, 243, 365};
  const auto knees =
      find_knees(curve_on(grid, [](double n) { return std::clamp(4 + (n - 160) / 5, 4.0, 10.0); }));
  ASSERT_EQ(knees.size(), 1);
  EXPECT_LE(knees[0].interval.low, 160);
  EXPECT_NEAR(knees[0].at, 160, 2);
}

TEST(Knees, SmoothCurvesHaveNone) {
  const std::vector<CurveShape> shapes = {
      [](double) { return 0; },
      [](double) { return 7; },
      [](double n) { return 3 * n; },
      [](double n) { return 500 + n / 8; },
      [](double n) { return 5000 - n; },
      [](double n) { return n * n; },
      [](double n) { return std::sqrt(n); },
      [](double n) { return std::log(n); },
      [](double n) { return 1 + 100 / n; },
      [](double n) { return std::min(n, 300.0); },
  };
  for (const CurveGrid& grid : {even_grid(8, 4096, 8), even_grid(100, 1000, 100),
                                growing_grid(8, 4096, 1.25), growing_grid(8, 4096, 2)}) {
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      EXPECT_THAT(knees_on(grid, shapes[i]), IsEmpty()) << "shape " << i;
    }
  }
}

TEST(Knees, AChangeTooSmallToMatterIsNone) {
  const CurveGrid grid = even_grid(1, 40, 1);
  EXPECT_THAT(knees_on(grid, [](double n) { return n > 20 ? 0.004 : 0; }), IsEmpty());
  EXPECT_THAT(knees_on(grid, [](double n) { return n > 20 ? 303 : 300; }), IsEmpty());
}

TEST(Knees, ARareEventCountsIfItIsExpectedToBeRare) {
  const auto curve = curve_on(even_grid(1, 40, 1), [](double n) { return n > 20 ? 0.004 : 0; });
  EXPECT_EQ(find_knees(curve, {.expect = 0.004}).size(), 1);
}

TEST(Knees, SpikesAreNone) {
  const CurveGrid grid = even_grid(1, 30, 1);
  for (const std::int64_t spike : grid) {
    const auto at = static_cast<double>(spike);
    EXPECT_THAT(knees_on(grid, [&](double n) { return n == at ? 900 : 10; }), IsEmpty()) << spike;
    EXPECT_THAT(knees_on(grid, [&](double n) { return n == at ? 0 : 10; }), IsEmpty()) << spike;
  }
  EXPECT_THAT(knees_on(grid, [](double n) { return n == 9 || n == 10 ? 90 : 10; }), IsEmpty());
}

TEST(Knees, ASpikeDoesNotMoveAKnee) {
  for (const double spike : {3, 12, 14, 17, 25}) {
    const auto shape = [&](double n) { return n == spike ? 900 : n > 15 ? 20 : 10; };
    EXPECT_THAT(knees_on(even_grid(1, 30, 1), shape), ElementsAre(15)) << spike;
  }
}

TEST(Knees, ARiseAtTheLastPointIsOnlyAPlaceToLook) {
  const auto curve = curve_on(even_grid(1, 10, 1), [](double n) { return n > 9 ? 5 : 1; });
  EXPECT_THAT(find_knees(curve), IsEmpty());
  EXPECT_EQ(find_knees(curve, {.confirmed = false}).size(), 1);
}

TEST(Knees, TooFewPointsHaveNone) {
  for (std::int64_t points = 0; points <= 3; ++points) {
    EXPECT_THAT(knees_on(even_grid(1, points, 1), [](double n) { return n > 2 ? 9 : 1; }),
                IsEmpty());
  }
}

TEST(Knees, NoiseAloneHardlyEverHasOne) {
  constexpr int kTrials = 1000;
  Random random(1);
  int on_flat = 0;
  int on_slopes = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const CurveGrid grid = trial % 2 == 0 ? even_grid(1, 12 + random.below(80), 1)
                                          : growing_grid(16, 8192, 1.15 + random.fraction() / 2);
    const double spread = 0.2 * random.fraction();
    const double slope = trial % 3 == 0 ? random.fraction() : 0;
    const auto shape = [&](double n) {
      const double spike = n < static_cast<double>(grid.back()) && random.below(50) == 0 ? 5 : 1;
      return (50 + slope * n) * (1 + spread * normal_noise(random)) * spike;
    };
    (slope == 0 ? on_flat : on_slopes) += knees_on(grid, shape).empty() ? 0 : 1;
  }
  EXPECT_LE(on_flat, 2);
  // With up to 20% of noise and no intervals, some of these do look like steps.
  EXPECT_LE(on_slopes, kTrials / 60);
}

TEST(Knees, ANoisyStepOrRampHasOneKneeNearItsStart) {
  constexpr int kTrials = 1000;
  Random random(2);
  int right = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const double size = 100 + 2000 * random.fraction();
    const double base = trial % 4 < 2 ? 0 : 0.5;
    const double spread = 0.015 * random.fraction();
    const auto shape = [&](double n) {
      const double change = trial % 2 == 0 ? miss_rate_past(size, n) : n > size ? 1 : 0;
      return std::max(0.0, base + change + spread * normal_noise(random));
    };
    const auto knees = knees_on(growing_grid(16, 16384, 1.02 + 0.08 * random.fraction()), shape);
    right += knees.size() == 1 && std::abs(knees[0] / size - 1) <= 0.1 ? 1 : 0;
  }
  EXPECT_GE(right, kTrials * 99 / 100);
}

TEST(Knees, NoiseAfterAKneeDoesNotHideItWhereRefinementAddedPoints) {
  constexpr int kTrials = 300;
  Random random(3);
  int right = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    CurveGrid grid = growing_grid(64, 900, 1.4);
    for (const std::int64_t n : even_grid(980, 1300, 20)) grid.push_back(n);
    for (const std::int64_t n : growing_grid(1400, 8000, 1.4)) grid.push_back(n);
    const auto knees = knees_on(grid, [&](double n) {
      return n <= 1000 ? 0 : std::max(0.0, 1.1 - 1000 / n + 0.05 * normal_noise(random));
    });
    right += knees.size() == 1 && knees[0] >= 900 && knees[0] <= 1100 ? 1 : 0;
  }
  EXPECT_GE(right, kTrials * 95 / 100);
}

}  // namespace
}  // namespace m1pmu
