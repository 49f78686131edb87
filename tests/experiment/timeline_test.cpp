#include "experiment/timeline/timeline.h"

#include <gmock/gmock.h>

#include <functional>
#include <utility>

#include "analysis/curves/timeline.h"
#include "analysis/rates/measured.h"
#include "experiment/measure/measure.h"
#include "support/errors.h"

#include "sim/machine/sim.h"
#include "snippet/input/front_ends.h"
#include "support/cores.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

Topology apple_machine(std::uint64_t midr) {
  return {.cpus = {{.midr = midr, .core = CoreType::Performance}}, .apple_platform = true};
}

constexpr std::uint64_t kFirestormMidr = 0x611f0230;
constexpr std::uint64_t kUnlistedMidr = 0x611f0990;

TEST(TimelineBackend, SiliconNeedsConsent) {
  const Topology m1 = apple_machine(kFirestormMidr);
  for (const BackendKind asked : {BackendKind::Auto, BackendKind::Native}) {
    EXPECT_THAT(failure_of([&] { choose_timeline_backend(asked, m1, false); }).message,
                HasSubstr("--experimental"));
    EXPECT_EQ(choose_timeline_backend(asked, m1, true), BackendKind::Native);
  }
  EXPECT_EQ(choose_timeline_backend(BackendKind::Sim, m1, false), BackendKind::Sim);
}

TEST(TimelineBackend, AnUnknownPartIsRefusedEvenWithConsent) {
  const auto choose = [] {
    choose_timeline_backend(BackendKind::Auto, apple_machine(kUnlistedMidr), true);
  };
  EXPECT_THAT(failure_of(choose).message, HasSubstr("in no table"));
}

TEST(LongestRun, KeepsAMispredictAndLeavesOutASpike) {
  EXPECT_EQ(longest_run({40, 40, 58, 40, 40, 40, 2900, 40, 40}), 58);
}

TEST(TimelineCycles, StartAtOneAndStayInRange) {
  EXPECT_THAT(parse_timeline_cycles("0:3"), testing::ElementsAre(1, 2, 3));
  for (const char* range : {"", "9", "9:3", "4:4", "-5:5", "1:99999999", "1:1<<50:x2", "1:9:0"}) {
    EXPECT_EQ(failure_of([&] { parse_timeline_cycles(range); }).kind, ErrorKind::Usage) << range;
  }
}

// The sim, with each run passed through `tamper`.
class TamperedSim : public Backend {
 public:
  using Tamper = std::function<Reading(Session&, RunRequest)>;

  explicit TamperedSim(Tamper tamper, const BackendOptions& options = {})
      : sim_(open_sim_backend(options)), tamper_(std::move(tamper)) {}

  const Source& source() const override { return sim_->source(); }
  const Chip& chip() const override { return sim_->chip(); }
  bool chooses_counters() const override { return true; }
  Target target(Counting counting) const override { return sim_->target(counting); }
  std::unique_ptr<Session> load(const Workload& workload, std::uint64_t seed) override {
    return std::make_unique<Tampered>(sim_->load(workload, seed), tamper_);
  }

 private:
  struct Tampered : Session {
    Tampered(std::unique_ptr<Session> inner, Tamper tamper)
        : inner(std::move(inner)), tamper(std::move(tamper)) {}
    Reading run(const RunRequest& request, Seconds) override { return tamper(*inner, request); }

    std::unique_ptr<Session> inner;
    Tamper tamper;
  };

  std::unique_ptr<Backend> sim_;
  Tamper tamper_;
};

TamperedSim::Tamper freezing_late(std::uint64_t delay) {
  return [delay](Session& session, RunRequest request) {
    if (request.freeze_after) *request.freeze_after += delay;
    return session.run(request, limits::kRunTime);
  };
}

std::optional<Failure> freeze_test_on(Backend& backend) {
  return test_freeze({backend, EventTable(find_chip(backend.source().chip))});
}

TimelineResult timeline_on(Backend& backend, const std::string& text,
                           const TimelineOptions& options,
                           TimelineView view = TimelineView::Cumulative) {
  const EventTable events(find_chip(backend.source().chip));
  Entry entry{TimelineEntry{}};
  time_snippet({backend, events}, options, parse_snippet({"t", "t.s", text}), entry);
  return analyze_timeline(entry, events, view);
}

// The longest stretch of cycles over which a count stays at one value, other than its first.
struct Plateau {
  std::int64_t cycles = 0;
  double level = 0;
};

Plateau longest_plateau(const TimelineSeries& series) {
  Plateau longest;
  TimelinePoint start = series.points.front();
  for (const TimelinePoint& point : series.points) {
    if (point.min == start.min) continue;
    if (start.min > 0 && point.cycle - start.cycle > longest.cycles) {
      longest = {point.cycle - start.cycle, start.min};
    }
    start = point;
  }
  return longest;
}

TEST(FreezeTest, PassesWithBothWidthsOfCounter) {
  for (const char* chip : {"m1", "m2", "m3", "m4"}) {
    EXPECT_EQ(freeze_test_on(*open_sim_backend({.chip = chip})), std::nullopt) << chip;
  }
}

TEST(FreezeTest, SaysWhatItSawIfTheCountersRunOnOrStopLate) {
  for (const std::uint64_t delay : {1000, 1'000'000}) {
    TamperedSim late(freezing_late(delay));
    EXPECT_THAT(freeze_test_on(late).value_or(Failure{}).message,
                testing::AllOf(HasSubstr("after 500 cycles, a second cycle counter read"),
                               HasSubstr("does not freeze")));
  }
}

TEST(FreezeTest, FailsIfOnlySomeCountersStop) {
  TamperedSim partial([](Session& session, const RunRequest& request) {
    Reading reading = session.run(request, limits::kRunTime);
    reading.counts[kInstructionCounter] = 30'000;
    return reading;
  });
  EXPECT_THAT(
      freeze_test_on(partial).value_or(Failure{}).message,
      testing::AllOf(HasSubstr("30000 of 30000 instructions"), HasSubstr("does not freeze")));
}

TEST(FreezeTest, RefusesAnUnknownPartBeforeAnyRun) {
  int runs = 0;
  const auto count = [&](Session&, const RunRequest&) { return ++runs, Reading{}; };
  TamperedSim unknown(count, {.scramble = 3});
  EXPECT_THAT(failure_of([&] { freeze_test_on(unknown); }).message, HasSubstr("in no table"));
  EXPECT_EQ(runs, 0);
}

constexpr const char* kMixedLoop = R"(//@ unroll 5
//@ iterations 4
    ldr  x0, [x28]
    mul  x1, x1, x0
    str  x1, [x28, #64]
    fadd d0, d0, d1
)";

TEST(Timeline, ItsLastPointAgreesWithMeasureOverSeveralPasses) {
  const std::string events =
      "instructions,INST_INT_LD,INST_INT_ST,INST_INT_ALU,INST_SIMD_ALU,RETIRE_UOP,cycles";
  for (const char* chip : {"m1", "m2"}) {
    const auto sim = open_sim_backend({.chip = chip});
    const EventTable table(find_chip(chip));
    Entry entry;
    measure_snippet({*sim, table}, {events}, parse_snippet({"t", "t.s", kMixedLoop}), entry);
    const Measured measured = find_measured(entry, table);
    const TimelineResult timeline = timeline_on(*sim, kMixedLoop, {.events = events, .samples = 3});
    ASSERT_EQ(timeline.series.size(), measured.events.size());
    EXPECT_EQ(timeline.repetitions, 20);
    for (std::size_t i = 0; i < timeline.series.size(); ++i) {
      const double total = measured.events[i].rate.value().value * timeline.repetitions;
      EXPECT_GE(total, 20);
      // The two windows close with different code, which overlaps the snippet differently.
      const bool cycles = timeline.series[i].event.fixed_counter == kCycleCounter;
      EXPECT_NEAR(timeline.series[i].points.back().mean, total, cycles ? 5 : 1e-9)
          << chip << " " << timeline.series[i].event.label();
    }
  }
}

TEST(Timeline, ALoadMissIsAPlateauAsLongAsTheMemorysLatency) {
  const std::string text = R"(//@ memory 4MiB
//@ setup
    and  x2, x27, #(2 << 20) - 128
    mov  x4, #1 << 21
1:  ldr  x5, [x28, x4]      // the upper half pushes the line out
    add  x4, x4, #128
    tbz  x4, #18, 1b
//@ real
    add  x0, x1, #1
    add  x0, x1, #2
    ldr  x2, [x28, x2]
    add  x0, x1, #3
)";
  for (const unsigned latency : {150, 300}) {
    CoreConfig core = firestorm();
    core.l1d.bytes = 16 * kKiB;
    core.l2 = {64 * kKiB, 8, 128};
    core.dtlb = {512, 8};
    core.memory_latency = latency;
    const auto sim = open_sim_backend({}, core);
    const Plateau plateau = longest_plateau(timeline_on(*sim, text, {.samples = 2}).series.at(0));
    EXPECT_NEAR(plateau.cycles, latency, 3);
    EXPECT_EQ(plateau.level, 2);
  }
}

TEST(Timeline, IsPlottedAgainstTheCyclesThatWereMeasured) {
  TamperedSim late(freezing_late(7));
  const TimelineResult timeline = timeline_on(late, kMixedLoop, {.cycles = {40, 50}});
  ASSERT_EQ(timeline.series.at(0).points.size(), 2);
  EXPECT_EQ(timeline.series[0].points[0].cycle, 47);
  EXPECT_EQ(timeline.series[0].points[1].cycle, 57);
}

TEST(Timeline, PerCycleCountsAreNeverNegativeAndAddUp) {
  const std::string coin_flip = "tbz x27, #0, 1f\n.rept 20\nmul x0, x0, x0\n.endr\n1: nop\n";
  const auto sim = open_sim_backend({});
  const TimelineSeries series = timeline_on(*sim, coin_flip, {}, TimelineView::PerCycle).series[0];
  double sum = 0;
  std::int64_t previous = 0;
  for (const TimelinePoint& point : series.points) {
    EXPECT_TRUE(0 <= point.min && point.min <= point.mean && point.mean <= point.max);
    sum += point.mean * static_cast<double>(point.cycle - std::exchange(previous, point.cycle));
  }
  EXPECT_EQ(series.last.value().min, 2);
  EXPECT_EQ(series.last.value().max, 22);
  EXPECT_NEAR(sum, series.last.value().mean, 1e-6);
}

TEST(Timeline, ASpikeIsLeftOutOfItsPoint) {
  int runs = 0;
  TamperedSim spiky([&](Session& session, const RunRequest& request) {
    Reading reading = session.run(request, limits::kRunTime);
    if (++runs % 20 == 0) reading.counts[kInstructionCounter] = 4000;
    return reading;
  });
  const TimelineSeries series = timeline_on(spiky, kMixedLoop, {}).series.at(0);
  for (const TimelinePoint& point : series.points) EXPECT_EQ(point.min, point.max);
  EXPECT_EQ(series.points.back().mean, 80);
}

TEST(Timeline, AnOverflowThatNeverComesIsATimeout) {
  const auto sim = open_sim_backend({});
  const Failure failure = failure_of([&] { timeline_on(*sim, "nop", {.cycles = {9000, 9001}}); });
  EXPECT_EQ(failure.kind, ErrorKind::Timeout);
  EXPECT_THAT(failure.message, HasSubstr("the overflow never came"));
}

TEST(FreezeTest, BlamesNoiseAndNotThePmuOnANoisyMachine) {
  for (const double noise : {10, 30, 100}) {
    // The PMU does freeze, so a lucky self-test may pass. One that fails must blame the noise.
    int failures = 0;
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
      const auto failure = freeze_test_on(*open_sim_backend({.seed = seed, .noise = noise}));
      if (!failure) continue;
      ++failures;
      EXPECT_THAT(failure->message, HasSubstr("too noisy to tell"));
    }
    EXPECT_GT(failures, 0) << noise;
  }
}

}  // namespace
}  // namespace m1pmu
