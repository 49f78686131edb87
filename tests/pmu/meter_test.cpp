#include "m1pmu/meter.h"

#include <gmock/gmock.h>

#include "host/affinity.h"
#include "host/topology.h"
#include "pmu/fields.h"
#include "pmu/meter_plan.h"
#include "support/errors.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

TEST(MeterPlan, KeepsTheOrderAskedAndFindsAnySpelling) {
  const MeterPlan plan(find_chip("m1"), kAllCounters, "inst_ldst, cycles, 0xbf");
  ASSERT_EQ(plan.placements().size(), 4);
  EXPECT_EQ(plan.placements()[2].counter, 7);
  EXPECT_EQ(plan.find("CYCLES"), 0);
  EXPECT_EQ(plan.find("inst_all"), 1);
  EXPECT_EQ(plan.find("r9b"), 2);
  EXPECT_EQ(plan.find("L1d_cache_miss_ld_nonspec"), 3);
  EXPECT_THAT(failure_of([&] { plan.find("inst_branch"); }).message, HasSubstr("is not counted"));
}

TEST(MeterPlan, AnUnknownPartHasCyclesInstructionsAndIds) {
  EXPECT_EQ(MeterPlan(unknown_chip(), kAllCounters, "").find("instructions"), 1);
  EXPECT_EQ(MeterPlan(unknown_chip(), kAllCounters, "0x5b3").find("0x5b3"), 2);
  EXPECT_EQ(failure_of([] { MeterPlan(unknown_chip(), kAllCounters, "inst_branch"); }).kind,
            ErrorKind::Usage);
}

TEST(MeterPlan, NamesTheEventsThatClash) {
  const auto make = [] {
    MeterPlan(find_chip("m1"), kAllCounters, "0x52,inst_ldst,inst_simd_alu");
  };
  EXPECT_THAT(failure_of(make).message,
              testing::AllOf(HasSubstr("INST_LDST"), HasSubstr("INST_SIMD_ALU"),
                             HasSubstr("only counters 7")));
}

TEST(MeterPlan, KeepsOffDeadCounters) {
  const CounterMask working = all_counters_but(CounterMask::of(5) | CounterMask::of(7));
  EXPECT_EQ(MeterPlan(find_chip("m1"), working, "inst_branch").placements()[2].counter, 6);
  EXPECT_THAT(failure_of([&] { MeterPlan(find_chip("m1"), working, "inst_ldst"); }).message,
              HasSubstr("none of them counts"));
}

TEST(Meter, WithoutApplesPmuItThrowsAndLeavesTheAffinityAlone) {
  if (is_apple_silicon()) GTEST_SKIP() << "this machine may have the module";
  const std::vector<int> before = allowed_cpus();
  try {
    const Meter meter("cycles");
    ADD_FAILURE() << "no error was thrown";
  } catch (const MeterError& error) {
    EXPECT_EQ(error.kind(), MeterError::Kind::NoAccess);
    EXPECT_THAT(error.what(), HasSubstr("no Apple CPU"));
  }
  EXPECT_EQ(allowed_cpus(), before);
}

}  // namespace
}  // namespace m1pmu
