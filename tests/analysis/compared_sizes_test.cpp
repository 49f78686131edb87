#include <gtest/gtest.h>

#include "analysis/compare/sizes.h"
#include "model/file.h"

namespace m1pmu {
namespace {

TEST(ComparedSizes, DifferOnlyPastTheToleranceAndTheirIntervals) {
  const auto likeness = [](const ProbeResult& found) {
    const Structure* stack = find_structure("return-stack");
    const std::vector<SheetFigure> a = {{stack, {.value = 50, .interval = {50, 51}}}};
    const std::vector<SheetFigure> b = {{find_structure("l2-size"), {}}, {stack, found}};
    return compare_sheets(a, b).at(0).likeness;
  };
  EXPECT_EQ(likeness({.value = 52, .interval = {52, 53}}), Likeness::Same);
  EXPECT_EQ(likeness({.value = 32, .interval = {32, 33}}), Likeness::Differs);
  EXPECT_EQ(likeness({.value = 32, .interval = {32, 64}}), Likeness::Open);
  EXPECT_EQ(likeness({.missing_since = "no knee"}), Likeness::Absent);
}

TEST(ComparedSizes, AModelHasWhatIsPublishedForEachProbe) {
  const std::vector<SheetFigure> sheet = sheet_figures(built_in_core("firestorm"));
  ASSERT_EQ(sheet.size(), structures().size());
  for (const SheetFigure& one : sheet) {
    const std::optional<std::int64_t> published = published_size(*one.structure, "firestorm");
    if (!published) continue;
    EXPECT_NEAR(one.found.value.value_or(0) / static_cast<double>(*published), 1, 0.02)
        << one.structure->probe;
  }
}

}  // namespace
}  // namespace m1pmu
