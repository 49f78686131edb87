#include "m1pmu/meter.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <thread>

#include "examples/known_work.h"
#include "host/affinity.h"
#include "host/topology.h"
#include "m1pmu/m1pmu.h"
#include "pmu/library/meter_plan.h"
#include "pmu/library/module_bank.h"
#include "pmu/library/perf_bank.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Places events as the module's bank does, and counts nothing.
struct PlacingBank : CounterBank {
  void choose(const std::vector<Countable>& events) override {
    if (on_counters) placements = place_on_counters(events, working);
  }
  void prepare() override {}
  void start() override {}
  void stop() override {}
  void add_counts(std::span<std::uint64_t>) override {}

  bool on_counters = false;
  CounterMask working = kAllCounters;
  Pass placements;
};

struct PlannedMeter {
  PlannedMeter(std::string_view list, std::string_view chip = "m1",
               CounterMask working = kAllCounters) {
    const bool apple = !chip.empty();
    hardware.on_counters = apple;
    hardware.working = working;
    plan.emplace(list,
                 MeterTarget{std::make_shared<EventTable>(find_chip(apple ? chip : "m1")),
                             {.name = apple ? "apple_module" : "cpu"},
                             apple,
                             CoreType::Performance},
                 software, &hardware);
    counts = plan->no_counts();
  }

  void set(std::string_view event, std::uint64_t count) {
    counts.hardware.totals.at(plan->find(event).place) = count;
  }
  double value(std::string_view name) const { return plan->value_of(plan->find(name), counts); }
  std::string why_not(std::string_view name) const {
    return failure_of([&] { value(name); }).message;
  }
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const std::size_t index : plan->listed()) all.push_back(plan->entries()[index].name);
    return all;
  }

  PlacingBank software;
  PlacingBank hardware;
  std::optional<MeterPlan> plan;
  MeterCounts counts;
};

TEST(MeterPlan, KeepsTheOrderAskedAndFindsAnySpelling) {
  const PlannedMeter meter("inst_ldst, cycles, {0xbf,faults}, cache-misses:u");
  EXPECT_THAT(meter.names(),
              ElementsAre("INST_LDST", "cycles", "L1D_CACHE_MISS_LD_NONSPEC", "page-faults"));
  ASSERT_EQ(meter.hardware.placements.size(), 4);
  EXPECT_EQ(meter.hardware.placements[2].counter, 7);
  EXPECT_EQ(meter.plan->find("CYCLES").place, 0);
  EXPECT_EQ(meter.plan->find("inst_all").place, 1);
  EXPECT_EQ(meter.plan->find("r9b").place, 2);
  EXPECT_EQ(meter.plan->find("L1d_cache_miss_ld_nonspec").place, 3);
  EXPECT_EQ(meter.plan->find("cache-misses:u").place, 3);
  EXPECT_THAT(meter.why_not("inst_branch"), HasSubstr("Add it to the list"));
}

TEST(MeterPlan, AnUnknownPartHasCyclesInstructionsAndIds) {
  const PlannedMeter meter("0x5b3,inst_branch,ipc,topdown", "unknown");
  EXPECT_EQ(meter.plan->find("instructions").place, 1);
  EXPECT_EQ(meter.plan->find("0x5b3").place, 2);
  EXPECT_FALSE(meter.plan->find("ipc").refusal);
  EXPECT_THAT(meter.why_not("inst_branch"), HasSubstr("no event is named"));
  EXPECT_THAT(meter.why_not("topdown"), HasSubstr("no formula"));
}

TEST(MeterPlan, RefusesOnlyWhatClashesOrIsWrong) {
  PlannedMeter meter("inst_ldst,inst_simd_alu,nonsense,cycles:k,cs,bus-cycles,inst_branch");
  EXPECT_THAT(meter.why_not("inst_simd_alu"),
              AllOf(HasSubstr("INST_LDST"), HasSubstr("only counters 7")));
  EXPECT_THAT(meter.why_not("nonsense"), HasSubstr("no event is named"));
  EXPECT_THAT(meter.why_not("cycles:k"), HasSubstr("modifiers"));
  EXPECT_THAT(meter.why_not("context-switches"), HasSubstr("happen in the kernel"));
  EXPECT_THAT(meter.why_not("bus-cycles"), HasSubstr("no such event"));
  meter.set("inst_branch", 5);
  EXPECT_EQ(meter.value("branches"), 5);
  EXPECT_EQ(meter.value("inst_ldst"), 0);
}

TEST(MeterPlan, KeepsOffDeadCounters) {
  const CounterMask working = all_counters_but(CounterMask::of(5) | CounterMask::of(7));
  const PlannedMeter meter("inst_branch,inst_ldst", "m1", working);
  EXPECT_EQ(meter.hardware.placements.at(2).counter, 6);
  EXPECT_THAT(meter.why_not("inst_ldst"), HasSubstr("none of them counts"));
}

TEST(MeterPlan, WorksOutSharesAndWithholdsImpossibleOnes) {
  PlannedMeter meter("topdown,ipc,unit_load,mix_simd");
  meter.set("cycles", 1000);
  meter.set("instructions", 4000);
  meter.set("retire_uop", 4000);
  meter.set("map_int_uop", 4000);
  meter.set("map_stall", 250);
  meter.set("ld_unit_uop", 1500);
  EXPECT_DOUBLE_EQ(meter.value("IPC"), 4);
  EXPECT_DOUBLE_EQ(meter.value("useful"), 0.5);
  EXPECT_DOUBLE_EQ(meter.value("processing"), 0.25);
  EXPECT_DOUBLE_EQ(meter.value("delivery"), 0.25);
  EXPECT_DOUBLE_EQ(meter.value("unit_load"), 0.5);
  EXPECT_THAT(meter.why_not("mix_simd"), HasSubstr("cannot be counted together"));
  EXPECT_THAT(meter.why_not("topdown"), HasSubstr("is a group"));
  meter.set("retire_uop", 9000);
  EXPECT_THAT(meter.why_not("useful"), HasSubstr("more than all the slots"));
  meter.set("cycles", 0);
  EXPECT_THAT(meter.why_not("ipc"), HasSubstr("has no value"));
}

TEST(MeterPlan, AnotherMakersPmuHasGenericEventsAndTheirMetrics) {
  PlannedMeter meter("branch_mpki,inst_ldst,map_uop,useful", "");
  meter.set("instructions", 2000);
  meter.set("branch-misses", 6);
  EXPECT_DOUBLE_EQ(meter.value("branch_mpki"), 3);
  for (const char* name : {"inst_ldst", "map_uop", "useful"}) {
    EXPECT_THAT(meter.why_not(name), HasSubstr("no driver for Apple's PMU"));
    EXPECT_EQ(meter.plan->find(name).refusal->kind, ErrorKind::Access);
  }
}

TEST(MeterPlan, RefusesTheRestOfAListThatIsTooLong) {
  const PlannedMeter meter("0x1-0xffff,page-faults", "m4");
  EXPECT_EQ(meter.names().size(), 257);
  EXPECT_THAT(meter.why_not(meter.names().back()), HasSubstr("at most 256 names"));
}

TEST(PerfBank, OpensApplesEventsInTheOrderOfTheirCounters) {
  const EventTable table(find_chip("m1"));
  const PerfPmu pmu{
      .name = "apple_firestorm_pmu", .type = 9, .cycles = {9, 2}, .instructions = {9, 0x8c}};
  const CountableNames names(table, pmu, true);
  const auto group = [&](const char* first, const char* second) {
    return perf_group_for({names.event(first), names.event(second)}, table, pmu);
  };
  EXPECT_THAT(group("inst_ldst", "branch-misses"),
              ElementsAre(pmu.cycles, pmu.instructions, PerfEvent{9, 0xcb}, PerfEvent{9, 0x9b}));
  EXPECT_THAT(failure_of([&] { group("inst_ldst", "inst_simd_alu"); }).message,
              HasSubstr("only counters 7"));
}

TEST(PerfBank, APartOfARegionIsNoCount) {
  const auto why = [](const std::optional<PerfReading>& region, const std::vector<int>& cpus) {
    return failure_of([&] { require_whole_region(region, {.cpus = cpus}); }).message;
  };
  EXPECT_NO_THROW(require_whole_region(PerfReading{{}, 1000, 1000}, {}));
  EXPECT_THAT(why(PerfReading{{}, 1000, 999}, {4, 5, 6, 7}),
              AllOf(HasSubstr("only 99%"), HasSubstr("taskset -c 4-7")));
  EXPECT_THAT(why(PerfReading{{}, 1000, 0}, {}), HasSubstr("other events"));
  EXPECT_THAT(why(std::nullopt, {}), HasSubstr("busy"));
}

// These count real page faults, through whichever interface.
class Faults : public testing::Test {
 protected:
  void SetUp() override {
    if (PerfGroup({}).try_add({PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}) != 0)
      GTEST_SKIP() << "perf is not permitted here";
    touch_pages(ten_);
  }
  void TearDown() override {
    m1pmu_close(meter_);
    munmap(ten_.start, ten_.size);
  }

  // -1 if there is no count.
  static std::int64_t faults_of(m1pmu_meter* meter) {
    std::uint64_t count = ~std::uint64_t{0};
    m1pmu_read(meter, "page-faults", &count);
    return static_cast<std::int64_t>(count);
  }
  std::int64_t count_ten(int (*begin)(m1pmu_meter*) = m1pmu_start) {
    begin(meter_);
    touch_pages(ten_);
    m1pmu_stop(meter_);
    return faults_of(meter_);
  }

  const pages ten_ = map_pages(10);
  m1pmu_meter* meter_ = m1pmu_open("nonsense,cycles,task-clock,page-faults,cs");
};

TEST_F(Faults, StartCountsFromZeroAndResumeAdds) {
  EXPECT_EQ(count_ten(), 10);
  EXPECT_EQ(count_ten(), 10);
  touch_pages(ten_);
  EXPECT_EQ(faults_of(meter_), 10);
  EXPECT_EQ(count_ten(m1pmu_resume), 20);
  double nanoseconds = 0;
  EXPECT_EQ(m1pmu_read_metric(meter_, "task-clock", &nanoseconds), 0);
  EXPECT_GT(nanoseconds, 0);
}

TEST_F(Faults, ACallOutOfTurnFailsAndSpoilsNothing) {
  EXPECT_EQ(faults_of(meter_), -1);
  EXPECT_THAT(m1pmu_error(meter_), HasSubstr("counted nothing yet"));
  EXPECT_EQ(m1pmu_stop(meter_), -1);
  EXPECT_EQ(m1pmu_start(meter_), 0);
  touch_pages(ten_);
  EXPECT_EQ(m1pmu_start(meter_), -1);
  EXPECT_EQ(faults_of(meter_), -1);
  EXPECT_THAT(m1pmu_error(meter_), HasSubstr("still counting"));
  EXPECT_EQ(m1pmu_stop(meter_), 0);
  EXPECT_GE(faults_of(meter_), 10);
}

TEST_F(Faults, MetersNest) {
  m1pmu_meter* outer = m1pmu_open("faults");
  count_ten();
  m1pmu_start(outer);
  touch_pages(ten_);
  const std::int64_t inner = count_ten();
  m1pmu_stop(outer);
  EXPECT_EQ(inner, 10);
  EXPECT_GE(faults_of(outer), 20);
  m1pmu_close(outer);
}

TEST_F(Faults, AnotherThreadOrAChildNeedsItsOwnMeter) {
  const auto is_refused_and_counts_its_own = [&] {
    const bool refused = m1pmu_stop(meter_) == -1;
    m1pmu_meter* own = m1pmu_open("page-faults");
    const pages many = map_pages(1000);
    m1pmu_start(own);
    touch_pages(many);
    m1pmu_stop(own);
    const bool counted = faults_of(own) >= 1000;
    m1pmu_close(own);
    return refused && counted;
  };
  m1pmu_start(meter_);
  std::thread([&] { EXPECT_TRUE(is_refused_and_counts_its_own()); }).join();
  const pid_t child = fork();
  if (child == 0) _exit(is_refused_and_counts_its_own() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(m1pmu_stop(meter_), 0);
  EXPECT_THAT(faults_of(meter_), AllOf(testing::Gt(0), testing::Lt(1000)));
}

TEST_F(Faults, MeterAndItsReadsFallBackToPerf) {
  Meter meter("page-faults");
  const Meter::Handle faults = meter.handle("faults");
  const auto count = [&] {
    Region region(meter);
    touch_pages(ten_);
    const std::uint64_t so_far = region.read(faults);
    touch_pages(ten_);
    return std::pair(so_far, region.stop());
  };
  count();
  const auto [so_far, tally] = count();
  EXPECT_EQ(so_far, 10);
  ASSERT_TRUE(tally) << tally.error();
  EXPECT_EQ(tally["page-faults"], 20);
  EXPECT_TRUE(meter.count([] { usleep(20'000); }).preempted());
}

TEST_F(Faults, WithoutApplesPmuATallySaysWhatIsMissingAndKeepsTheRest) {
  if (is_apple_silicon()) GTEST_SKIP() << "this machine may have the module";
  Meter meter("inst_branch,page-faults");
  const Meter::Handle branches = meter.handle("inst_branch");
  Region region(meter);
  touch_pages(ten_);
  const std::uint64_t so_far = region.read(branches);
  const Tally tally = region.stop();
  EXPECT_EQ(so_far, Region::kNotCounted);
  EXPECT_FALSE(tally);
  EXPECT_THAT(tally.error(), HasSubstr("INST_BRANCH is not counted: perf has no driver"));
  EXPECT_EQ(tally.why_not("inst_branch"), tally.error());
  EXPECT_THROW(tally["inst_branch"], MeterError);
  EXPECT_EQ(tally.why_not("page-faults"), "");
  EXPECT_GE(tally["page-faults"], 10);
}

TEST(Meter, RefusesAWrongRequestAndGivesTheAffinityBack) {
  const std::vector<int> before = allowed_cpus();
  EXPECT_THROW(Meter("nonsense"), MeterError);
  EXPECT_THROW(Meter("", {.cpu = 100'000}), MeterError);
  {
    const Meter meter("", {.cpu = before.back()});
    EXPECT_THAT(allowed_cpus(), ElementsAre(meter.cpu()));
  }
  EXPECT_EQ(allowed_cpus(), before);
}

TEST(CInterface, TakesNullEverywhere) {
  std::uint64_t count = 7;
  double value = 7;
  for (const auto call : {m1pmu_start, m1pmu_resume, m1pmu_stop}) EXPECT_EQ(call(nullptr), -1);
  EXPECT_EQ(m1pmu_read(nullptr, "cycles", &count), -1);
  EXPECT_EQ(m1pmu_read_metric(nullptr, "ipc", &value), -1);
  EXPECT_EQ(m1pmu_name(nullptr, 0), nullptr);
  EXPECT_STREQ(m1pmu_backend(nullptr), "none");
  EXPECT_THAT(m1pmu_error(nullptr), HasSubstr("NULL"));
  EXPECT_EQ(m1pmu_open_with("", 0x100), nullptr);
  m1pmu_close(nullptr);

  m1pmu_meter* meter = m1pmu_open(nullptr);
  EXPECT_STREQ(m1pmu_error(meter), "");
  EXPECT_STREQ(m1pmu_name(meter, 1), "instructions");
  EXPECT_EQ(m1pmu_name(meter, 2), nullptr);
  EXPECT_EQ(m1pmu_read(meter, nullptr, &count), -1);
  EXPECT_EQ(m1pmu_read(meter, "cycles", nullptr), -1);
  EXPECT_EQ(count, 7);
  m1pmu_close(meter);
}

}  // namespace
}  // namespace m1pmu
