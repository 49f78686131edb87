#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analysis/pairs/pairs.h"
#include "backend/options.h"
#include "experiment/sweep/sweep.h"

namespace m1pmu {
namespace {

class RunningSweep : public testing::Test {
 protected:
  static constexpr EventId kLoads{0x95};

  const Entry& add(const std::string& text) { return sweep_.add({{{"made", "made.s", text}}})[0]; }

  void expect_load_hit(const Entry& entry, double rate) {
    const PairResult result = analyze_pair(entry, sweep_.timing());
    ASSERT_NE(result.find(kLoads), nullptr);
    EXPECT_EQ(result.find(kLoads)->verdict, Verdict::Hit);
    EXPECT_DOUBLE_EQ(result.find(kLoads)->real.value, rate);
  }

  std::unique_ptr<Backend> sim_ = open_sim_backend({});
  EventTable table_{sim_->chip()};
  RunContext context_{*sim_, table_};
  Console console_{true};
  Batch batch_{context_, {}, console_};
  Sweep sweep_{context_, IdSet(kLoads, kLoads), batch_};
};

TEST_F(RunningSweep, TakesMorePairsWithoutRunningItsControlsAgain) {
  const std::size_t controls = batch_.recording().entries.size();
  expect_load_hit(sweep_.add(find_snippets({"int-load"}))[0], 1);
  const std::string generated = "//@ real\nldr x0, [x28]\n//@ fake\nnop";
  expect_load_hit(add(generated), 1);
  EXPECT_EQ(add(generated).name, "made~2");
  EXPECT_EQ(batch_.recording().entries.size(), controls + 3);
}

TEST_F(RunningSweep, ARunIsLongEnoughForARareEvent) {
  for (const int period : {400, 1000}) {
    const std::string count =
        fmt::format("add x1, x1, #1; cmp x1, #{}; b.ne 1f; mov x1, #0", period);
    expect_load_hit(
        add(fmt::format(
            "//@ expect 1/{0}\n//@ real\n{1}; ldr x0, [x28]; 1:\n//@ fake\n{1}; nop; 1:", period,
            count)),
        1.0 / period);
  }
}

TEST_F(RunningSweep, ALongBodyGetsFewRepetitionsUnlessItAsksForMore) {
  const std::string text =
      "//@ real\n.rept 3000; add x1, x1, #1; .endr; ldr x0, [x28]\n//@ fake\nnop";
  const Entry& entry = add(text);
  expect_load_hit(entry, 1);
  EXPECT_EQ(entry.measurements.at(0).repetitions, 20);
  EXPECT_EQ(add("//@ unroll 2\n//@ iterations 15\n" + text).measurements.at(0).repetitions, 30);
}

}  // namespace
}  // namespace m1pmu
