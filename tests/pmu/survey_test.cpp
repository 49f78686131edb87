#include "pmu/survey.h"

#include <gmock/gmock.h>

#include "pmu/driver.h"
#include "support/errors.h"
#include "support/mock_pmu.h"

namespace m1pmu {
namespace {

TEST(Survey, FindsTheWidthsOfAnUnknownPartByTrial) {
  for (const Chip& chip : known_chips()) {
    MockPmu pmu(chip);
    const PmuSurvey survey = survey_pmu(pmu.registers, pmu.spin, unknown_chip());
    EXPECT_EQ(survey.chip.name, "unknown");
    EXPECT_EQ(survey.chip.counter_bits, chip.counter_bits) << chip.name;
    EXPECT_EQ(survey.chip.overflow_bit, chip.overflow_bit) << chip.name;
    EXPECT_EQ(survey.chip.selector_bits, chip.selector_bits) << chip.name;
    EXPECT_EQ(survey.working.bits, 0x0ff) << chip.name;
    EXPECT_FALSE(pmu.registers.running());
  }
}

// A part on which any use of PMC8 or PMC9 fails the test.
class MovedCounters : public Registers {
 public:
  explicit MovedCounters(Registers& others) : others_(others) {}

  std::uint64_t read(PmuRegister which) override {
    EXPECT_THAT(which, testing::Not(testing::AnyOf(PmuRegister::Pmc8, PmuRegister::Pmc9)));
    return others_.read(which);
  }
  void write(PmuRegister which, std::uint64_t value) override {
    EXPECT_THAT(which, testing::Not(testing::AnyOf(PmuRegister::Pmc8, PmuRegister::Pmc9)));
    // With 16-bit selectors, both keep the fields of those counters in their upper halves.
    const bool controls = which == PmuRegister::Pmcr0 || which == PmuRegister::Pmesr1;
    EXPECT_EQ(controls ? value >> 32 : 0, 0);
    others_.write(which, value);
  }

 private:
  Registers& others_;
};

TEST(Survey, LeavesTheLastTwoCountersOfAnUnknownPartAlone) {
  MockPmu pmu(find_chip("m4"));
  MovedCounters registers(pmu.registers);
  const PmuSurvey survey = survey_pmu(registers, pmu.spin, unknown_chip());
  Selection everywhere;
  everywhere.fill(pmu.table.cycles().id);
  PmuDriver driver(registers, survey.chip);
  driver.prepare(everywhere);
  const CounterValues values = driver.collect().value();
  EXPECT_EQ(values[7], 0);
  EXPECT_EQ(values[8], std::nullopt);
}

TEST(Survey, FindsTheCountersThatStayAtZero) {
  MockPmu pmu(find_chip("m4"));
  pmu.alive = {0x0fc};
  EXPECT_EQ(survey_pmu(pmu.registers, pmu.spin, find_chip("m4")).working.bits, 0x0ff);
}

TEST(Survey, ACounterThatOnlyLacksTheCycleEventIsAlive) {
  MockRegisters registers(find_chip("m1"), [](EventId id) {
    return id.value == 0x02 ? CounterMask{0x0fc} : kProgrammableCounters;
  });
  const auto loop = [&](std::uint64_t turns) {
    for (const std::uint16_t id : {0x02, 0x52}) registers.count({id}, turns);
    registers.count_instructions(turns);
    registers.count_cycles(turns);
  };
  EXPECT_EQ(find_working_counters(registers, loop, find_chip("m1")), kAllCounters);
}

TEST(Survey, RefusesAKnownChipWhoseSelectorsAreNotItsTables) {
  MockPmu pmu(find_chip("m2"));
  EXPECT_THAT(failure_of([&] { survey_pmu(pmu.registers, pmu.spin, find_chip("m3")); }).message,
              testing::HasSubstr("8-bit selectors, where m3 should have 16"));
}

TEST(Survey, RefusesAPmuThatCountsNothing) {
  MockPmu pmu(find_chip("m1"));
  const auto refusal = [&](const Chip& chip) {
    return failure_of([&] {
      survey_pmu(
          pmu.registers, [](std::uint64_t) {}, chip);
    });
  };
  EXPECT_THAT(refusal(find_chip("m1")).message, testing::HasSubstr("cycle counter"));
  EXPECT_THAT(refusal(unknown_chip()).message, testing::HasSubstr("not like those of M1"));
  EXPECT_EQ(refusal(unknown_chip()).kind, ErrorKind::Access);
}

}  // namespace
}  // namespace m1pmu
