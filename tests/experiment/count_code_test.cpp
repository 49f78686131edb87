#include <gmock/gmock.h>

#include "analysis/rates/rate.h"
#include "chip/planner.h"
#include "experiment/measure/measure.h"
#include "snippet/input/front_ends.h"
#include "tampered_backend.h"

namespace m1pmu {
namespace {

// The simulator, taken for hardware.
class PosingAsHardware : public TamperedBackend {
 public:
  PosingAsHardware() : TamperedBackend([](const RunRequest&, Reading&) {}, true) {}
  const Source& source() const override { return source_; }

 private:
  Source source_{.backend = "native"};
};

// Each run turns its loop once for each run since the code was loaded, up to `most` times.
std::vector<std::uint64_t> turns_of_each_run(Backend& backend, int most, const Sampling& sampling) {
  const std::string text =
      "//@ unroll 1\n//@ iterations 1\n//@ memory 16KiB\n//@ setup\n"
      "ldr x1, [x28]\ncmp x1, #" +
      std::to_string(most) +
      "\ncinc x1, x1, lo\nstr x1, [x28]\n"
      "//@ real\n1: sub x1, x1, #1\ncbnz x1, 1b\n";
  const EventTable table(backend.chip());
  Entry entry;
  const CountedCode counted =
      count_code({backend, table}, parse_snippet({"aging", "aging.s", text}),
                 std::vector{table.instructions()}, sampling, entry);
  Samples turns = counted.measurement.counts.instructions;
  for (std::uint64_t& run : turns) run = (run - counted.harness.instructions.at(0)) / 2;
  return turns;
}

TEST(CountCode, OnHardwareTheRunsComeFromThreeLoads) {
  PosingAsHardware backend;
  EXPECT_THAT(turns_of_each_run(backend, 99, {9}), testing::ElementsAre(2, 3, 4, 2, 3, 4, 2, 3, 4));
}

TEST(CountCode, StopsEarlyOnlyOnceMostRunsAreAlike) {
  const auto backend = open_sim_backend({});
  const Sampling until_steady = {.until_steady = true};
  EXPECT_THAT(turns_of_each_run(*backend, 1, until_steady), testing::ElementsAre(1, 1, 1));
  // Three runs come before it settles, so it takes at least four more.
  EXPECT_THAT(turns_of_each_run(*backend, 5, until_steady).size(),
              testing::AllOf(testing::Ge(7U), testing::Lt(15U)));
  EXPECT_EQ(turns_of_each_run(*backend, 99, until_steady).size(), kMeasureSamples);
}

TEST(CountCode, PassesShareSimulatedRunsButNoEventReadsOneTwice) {
  const auto backend = open_sim_backend({});
  const EventTable table(backend->chip());
  // These need the same counter. Each run takes one more branch than the last.
  const std::vector<Event> events = table.resolve_list("INST_SIMD_ALU,INST_INT_ALU");
  ASSERT_EQ(plan_passes(events).size(), 2U);
  const std::string text =
      "//@ unroll 1\n//@ iterations 1\n//@ setup\nldr x1, [x28]\nadd x1, x1, #1\nstr x1, [x28]\n"
      "//@ real\n1: sub x1, x1, #1\ncbnz x1, 1b\n";
  Entry entry;
  const Counts counts =
      count_code({*backend, table}, parse_snippet({"aging", "aging.s", text}), events, {4}, entry)
          .measurement.counts;
  const std::uint64_t all = counts.instructions.at(0);
  EXPECT_THAT(counts.instructions, testing::ElementsAre(all, all + 2, all + 4, all + 6));
  EXPECT_THAT(raw_counts_of(events[0], counts), testing::ElementsAre(0, 0, 0, 0));
  const Samples subtractions = raw_counts_of(events[1], counts);
  const std::uint64_t first = subtractions.at(0);
  EXPECT_THAT(subtractions, testing::ElementsAre(first, first + 1, first + 2, first + 3));
}

}  // namespace
}  // namespace m1pmu
