#include <gtest/gtest.h>

#include "chip/planner.h"
#include "pmu/driver.h"
#include "sim/machine/loaded_snippet.h"

namespace m1pmu {
namespace {

// What each of many runs counts. A request that differs from the one before is always simulated.
std::vector<CounterValues> counts_of_runs(const std::string& text, const BackendOptions& options,
                                          bool may_replay) {
  const EventTable table(find_chip(options.chip.value_or("m1")));
  const Pass pass =
      plan_passes(table.resolve_list("BRANCH_MISPRED_NONSPEC,L1D_CACHE_MISS_LD,MAP_STALL")).front();
  LoadedSnippet loaded(text, options);
  std::vector<CounterValues> counts;
  for (int run = 0; run < 32; ++run) {
    const CallRequest call{.skips_setup = !may_replay && run % 2 == 0};  // only a call has one
    counts.push_back(loaded.run({.selection = selection_of(pass), .call = call}).counts);
  }
  return counts;
}

TEST(Replay, ReadsWhatSimulatingWouldHaveRead) {
  const std::string once = "//@ unroll 1\n//@ iterations 1\n";
  const std::string then_slow = "tbz x1, #4, 1f\nisb\n1:\n";
  const std::vector<std::string> snippets = {
      // The end of a loop takes several runs to learn, in each of which it is mispredicted.
      "//@ unroll 1\n//@ iterations 40\nmul x0, x0, x0\n",
      // L1D holds the end of the memory at first, and takes these lines back when they miss again.
      ("//@ memory 1MiB\n//@ unroll 256\n//@ iterations 1\n//@ setup\nmov x0, x28\n"
       "//@ real\nldr x1, [x0], #192\n"),
      // One more of these loads learns to wait in each run.
      "//@ unroll 4\n//@ iterations 1\nudiv x1, x2, x3\nstr x1, [x28, x1]\nldr x4, [x28]\n",
      // These change only after 16 runs: by a store, an atomic and the timer.
      once + "ldr x1, [x28, #3]\nadd x1, x1, #1\nstr x1, [x28, #3]\n" + then_slow,
      once + "mov x2, #1\nldadd x2, x1, [x28]\n" + then_slow,
      once + "mrs x1, cntvct_el0\n" + then_slow,
      // One run in eight differs, by the seed, also where a called routine reads it.
      once + "tst x27, #7\ncsetm x1, eq\n" + then_slow,
      once + "//@ support\nf: and x1, x27, #7\nret\n//@ real\nbl f\nmov x27, #0\nsub x1, x1, #1\n" +
          then_slow,
  };
  for (const std::string& text : snippets) {
    const auto simulated = counts_of_runs(text, {}, false);
    EXPECT_EQ(counts_of_runs(text, {}, true), simulated) << text;
    EXPECT_NE(std::count(simulated.begin() + 1, simulated.end(), simulated[1]), 31) << text;
  }
  const std::string chase = once + "//@ setup\nstr x28, [x28]\nmov x0, x28\nisb\n//@ real\n" +
                            "ldr x0, [x0]\nldr x0, [x0]\nldr x0, [x0]\n";
  for (const BackendOptions& options : {BackendOptions{.chip = "m3"}, {.noise = 3}}) {
    EXPECT_EQ(counts_of_runs(chase, options, true), counts_of_runs(chase, options, false));
  }
}

// A run that is simulated looks at the clock, and a replay does not.
TEST(Replay, ARunThatRepeatsIsNotSimulatedAgain) {
  const auto is_replayed = [](const std::string& body) {
    LoadedSnippet loaded("//@ unroll 70\n//@ iterations 120\n" + body);
    for (int run = 0; run < 8; ++run) loaded.run();
    try {
      loaded.run({}, Seconds{0});
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  EXPECT_TRUE(is_replayed("add x0, x0, #1\nstr x0, [x28]\n"));
  EXPECT_TRUE(is_replayed("//@ setup\nmov x27, #1\n//@ real\nadd x0, x0, x27\nnop\n"));
  EXPECT_FALSE(is_replayed("add x0, x0, x27\nnop\n"));
  EXPECT_FALSE(is_replayed("//@ setup\nmrs x1, S3_2_C15_C0_0\n//@ real\nnop\nnop\n"));
}

// The emulator leaves out copies whose values do not matter. It runs all of a body that is one
// copy.
TEST(Replay, CopiesCountWhatTheSameCodeWrittenOutDoes) {
  const auto counts = [](const std::string& body) {
    const std::string setup = "//@ iterations 3\n//@ setup\nmov x1, #9999\nmov x2, #3\n";
    return counts_of_runs("//@ memory 1MiB\n" + setup + body, {}, true).back();
  };
  for (const std::string body : {
           "mul x0, x0, x1\nfadd d0, d0, d1\n",
           "udiv x0, x1, x2\nstr x1, [x28, #60]\nldr x3, [x28, #60]\n",
           "udiv x0, x1, x2\nlsl x1, x1, #1\n",
           "ldr x0, [x28, x2]\nadd x2, x2, #4, lsl #12\nand x2, x2, #0xfffff\n",
           "ldr x0, [x28], #252\n",
       }) {
    EXPECT_EQ(counts("//@ unroll 20\n//@ real\n" + body),
              counts("//@ unroll 1\n//@ real\n.rept 20\n" + body + ".endr\n"))
        << body;
  }
}

TEST(Replay, ARowOfNopsCountsFromWhereverItIsEntered) {
  for (const int skipped : {0, 1, 39}) {
    LoadedSnippet loaded("//@ unroll 3\n//@ iterations 2\nb . + 4 + 4 * " +
                         std::to_string(skipped) + "\n.rept 40\nnop\n.endr\n");
    EXPECT_EQ(loaded.rate("INST_ALL"), 41 - skipped);
  }
}

}  // namespace
}  // namespace m1pmu
