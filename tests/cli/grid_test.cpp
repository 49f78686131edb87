// Scans of two parameters, and imported tables of two.
#include <gmock/gmock.h>

#include "support/cli.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The knees of each row, by the value of its parameter.
using GridKnees = std::map<double, std::vector<int>>;

GridKnees grid_knees(const std::string& recording, const char* parameter) {
  GridKnees knees;
  const nlohmann::json document = run_cli({"analyze", recording, "--json"}).json();
  for (const auto& result : document.at("results")) {
    std::vector<int>& row = knees[result.at("parameters").at(parameter)];
    for (const auto& knee : result.at("knees")) row.push_back(knee.at("at"));
  }
  return knees;
}

TEST(Grid, EachValueOfTheFirstRangeHasItsKneeAndARowThatFailsKeepsItsPlace) {
  const Scratch scratch;
  const std::string file = scratch.write("step.s", R"(//@ unroll 1
//@ iterations 20
    .if A == 2
    .error "not this one"
    .endif
    .rept 1 + 10 * (1 & (N > 4 + 3 * A))
    mul x0, x0, x0
    .endr
)");
  const std::string recording = scratch.path("grid.jsonl");
  const CliResult run =
      run_cli({"scan", file, "--backend", "sim", "--param", "A=1:3", "--param", "N=2:22:4",
               "--samples", "1", "-o", recording, "--svg", scratch.path("grid.svg")});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(grid_knees(recording, "A"), (GridKnees{{1, {7}}, {2, {}}, {3, {13}}}));
  EXPECT_THAT(run.out, testing::ContainsRegex("1 ┤(▁)+(█)+\n +2 ┤!+\n +3 ┤(▁)+(█)+\n"));
  EXPECT_THAT(run.out, HasSubstr("step A=2: error"));
  EXPECT_THAT(scratch.read("grid.svg"), HasSubstr("3: knee at 13"));
  EXPECT_EQ(run_cli({"analyze", recording}).out, run.out);
  EXPECT_EQ(run_cli({"analyze", recording, "--scan", "step"}).out, run.out);
  EXPECT_THAT(run_cli({"analyze", recording, "--all"}).out, HasSubstr("knee at N = 13,"));
  EXPECT_THAT(run_cli({"analyze", recording, "--csv"}).out, HasSubstr(",A=3,3\n"));
  run_cli({"report", recording, "-o", scratch.path("atlas.html")});
  EXPECT_THAT(scratch.read("atlas.html"), HasSubstr("3: knee at 13"));
}

TEST(Grid, AnImportedTableMayHaveFractionsRepeatsAndHoles) {
  const Scratch scratch;
  std::string table = "size;share;cycles\n";
  for (int size = 12; size > 0; --size) {
    for (const auto& [share, knee] : {std::pair("1", 8), {"0,25", 4}, {"0,5", 6}, {"1", 8}}) {
      if (size == 10 && knee == 4) continue;
      table.append(std::to_string(size) + ';')
          .append(share)
          .append(size > knee ? ";9,5\n" : ";2,5\n");
    }
  }
  const std::string recording = scratch.path("grid.jsonl");
  run_cli({"import", scratch.write("grid.csv", table), "-o", recording});
  EXPECT_EQ(grid_knees(recording, "share"), (GridKnees{{0.25, {4}}, {0.5, {6}}, {1, {8}}}));
  EXPECT_THAT(run_cli({"analyze", recording}).out,
              testing::ContainsRegex("0.25 ┤(▁)+(█)+\\?+(█)+\n +0.5 ┤(▁)+(█)+\n +1 ┤"));
}

TEST(Grid, TheRealBranchHistoryHasAKneeForEachOfItsThirtyBits) {
  SKIP_WITHOUT_CORPUS();
  const Scratch scratch;
  const std::string recording = scratch.path("history.jsonl");
  run_cli({"import", corpus_folder().value_or("") / "more/history.csv", "-o", recording});
  GridKnees expected;
  for (int bit = 2; bit <= 31; ++bit) expected[bit] = {98 - bit};
  // These readings mispredict one branch early at bit 4.
  expected[4] = {93};
  EXPECT_EQ(grid_knees(recording, "bit"), expected);
  EXPECT_THAT(run_cli({"analyze", recording}).out, testing::ContainsRegex(" 31 ┤(▁){5}(█){63}\n"));
}

TEST(Grid, TheRealLoadsAndStoresHaveThePublishedKneeInEachPattern) {
  SKIP_WITHOUT_CORPUS();
  const Scratch scratch;
  const std::string recording = scratch.path("lsu.jsonl");
  run_cli({"import", corpus_folder().value_or("") / "more/lsu.csv", "--column", "min=cycles", "-o",
           recording});
  std::vector<int> last;
  for (const auto& [pattern, knees] : grid_knees(recording, "pattern"))
    last.push_back(knees.empty() ? 0 : knees.back());
  EXPECT_THAT(last, ElementsAre(130, 325, 107, 325, 130, 188, 107, 118));
}

}  // namespace
}  // namespace m1pmu
