#include "pmu/driver.h"

#include <gmock/gmock.h>

#include <map>

#include "support/errors.h"
#include "support/mock_pmu.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;
using Write = std::pair<PmuRegister, std::uint64_t>;

class WriteLog : public Registers {
 public:
  std::uint64_t read(PmuRegister which) override { return values_[which] & readable; }
  void write(PmuRegister which, std::uint64_t value) override {
    writes.emplace_back(which, value);
    values_[which] = value;
  }

  std::vector<Write> writes;
  std::uint64_t readable = ~std::uint64_t{0};

 private:
  std::map<PmuRegister, std::uint64_t> values_;
};

Selection selecting(std::initializer_list<std::uint16_t> ids) {
  Selection selection{};
  Counter counter = kFirstProgrammable;
  for (const std::uint16_t id : ids) selection[counter++] = {id};
  return selection;
}

class DriverTest : public testing::Test {
 protected:
  void open(const Selection& selection = {}, std::optional<std::uint64_t> freeze_after = {}) {
    driver.prepare(selection, freeze_after);
    pmu.registers.write(PmuRegister::Pmcr0,
                        freeze_after ? pmcr0::kRunningUntilOverflow : pmcr0::kRunning);
  }
  std::optional<CounterValues> close(std::optional<std::uint64_t> closing = {}) {
    pmu.registers.write(PmuRegister::Pmcr0, pmcr0::kStopped);
    return driver.collect(closing);
  }
  void kernel_sets(PmuRegister which, std::uint64_t bits) {
    pmu.registers.kernel_write(which, pmu.registers.kernel_read(which) | bits);
  }

  MockPmu pmu{find_chip("m1")};
  PmuDriver driver{pmu.registers, find_chip("m1")};
};

TEST(Fields, ControlValuesAreThePublishedOnes) {
  EXPECT_EQ(pmcr0::kRunning, 0x3400000ff);
  EXPECT_EQ(pmcr0::kStopped, 0x40000000);
  EXPECT_EQ(pmcr0::kRunningUntilOverflow, 0x3401010ff);
  EXPECT_EQ(pmcr0::pmi(kAllCounters), 0x3000000ff000);
  EXPECT_EQ(pmcr1::kUserOnly, 0x3000000ff00);
  EXPECT_EQ(pmcr1::kUserOnly | pmcr1::kernel(kAllCounters), 0x3030000ffff00);
}

TEST(Fields, EncodingsAreThoseOfTheAssembler) {
  // The words of `mrs x5, S3_op1_C15_Cm_0`, from GNU as.
  const std::map<std::uint32_t, PmuRegister> words = {
      {0xd539f005, PmuRegister::Pmcr0},  {0xd539f105, PmuRegister::Pmcr1},
      {0xd539f505, PmuRegister::Pmesr0}, {0xd539f605, PmuRegister::Pmesr1},
      {0xd53af005, PmuRegister::Pmc0},   {0xd53af105, PmuRegister::Pmc1},
      {0xd53af705, PmuRegister::Pmc7},   {0xd53af905, PmuRegister::Pmc8},
      {0xd53afa05, PmuRegister::Pmc9}};
  for (const auto& [word, which] : words) {
    const RegisterAccess read = decode_register_access(word).value();
    EXPECT_EQ(read.which, which);
    EXPECT_EQ(read.general_register, 5);
    EXPECT_TRUE(read.is_read);
    EXPECT_FALSE(decode_register_access(word & ~(1U << 21)).value().is_read);
  }
  for (const std::uint32_t other : {0xd53af805U, 0xd539f205U, 0xd539fd05U, 0xd53bd045U}) {
    EXPECT_FALSE(decode_register_access(other)) << std::hex << other;
  }
}

TEST(Driver, WritesEveryRegisterOfM1AndStopsTheCountersFirst) {
  WriteLog log;
  PmuDriver(log, find_chip("m1"))
      .prepare(selecting({0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0xff}));
  std::vector<Write> expected = {{PmuRegister::Pmcr0, 0x40000000},
                                 {PmuRegister::Pmcr1, 0x3000000ff00},
                                 {PmuRegister::Pmesr0, 0x44332211},
                                 {PmuRegister::Pmesr1, 0xff776655},
                                 {PmuRegister::Pmc0, 0}};
  for (Counter counter = 1; counter <= 9; ++counter) {
    expected.emplace_back(counter_register(counter), 0x40000000);
  }
  EXPECT_EQ(log.writes, expected);
}

TEST(Driver, SelectorsHaveSixteenBitsFromM3On) {
  WriteLog log;
  PmuDriver(log, find_chip("m4"))
      .prepare(selecting({0x5b3, 0, 0x11, 0x4006, 0x8, 0, 0x801, 0xffff}));
  EXPECT_EQ(log.read(PmuRegister::Pmesr0), 0x4006'0011'0000'05b3);
  EXPECT_EQ(log.read(PmuRegister::Pmesr1), 0xffff'0801'0000'0008);
}

TEST(Driver, ThePreloadComesFromTheChip) {
  WriteLog log;
  PmuDriver(log, find_chip("m1")).prepare({}, 100);
  EXPECT_EQ(log.read(PmuRegister::Pmc0), 0x7fff'ffff'ff9c);
  PmuDriver(log, find_chip("m2")).prepare({}, 100);
  EXPECT_EQ(log.read(PmuRegister::Pmc0), 0x7fff'ffff'ffff'ff9c);
}

TEST(Driver, RefusesAWideIdOrAHugePreloadBeforeAnyWrite) {
  WriteLog log;
  PmuDriver driver(log, find_chip("m1"));
  EXPECT_THAT(failure_of([&] { driver.prepare(selecting({0x5b3})); }).message, HasSubstr("0x5b3"));
  EXPECT_EQ(failure_of([&] { driver.prepare({}, std::uint64_t{1} << 46); }).kind, ErrorKind::Usage);
  EXPECT_THAT(log.writes, testing::IsEmpty());
}

TEST(Driver, AnIdThatItsSelectorCutsDownIsNotCounted) {
  WriteLog log;
  log.readable = ~std::uint64_t{0x8000'0000'0000'0000};
  PmuDriver driver(log, find_chip("m4"));
  driver.prepare(selecting({0x8011, 0, 0, 0x8011}));
  const CounterValues values = driver.collect().value();
  EXPECT_EQ(values[2], 0);
  EXPECT_EQ(values[5], std::nullopt);
}

TEST(Driver, AThousandEventsAcrossAWrapAreAThousand) {
  for (const Chip& chip : known_chips()) {
    MockPmu pmu(chip);
    const std::uint64_t start = low_bits(chip.counter_bits) - 100;
    pmu.registers.write(PmuRegister::Pmc1, start);
    pmu.registers.write(PmuRegister::Pmcr0, pmcr0::kRunning);
    pmu.registers.count_instructions(1000);
    EXPECT_EQ(pmu.registers.read(PmuRegister::Pmc1), 899) << chip.name;
    EXPECT_EQ(counter_difference(chip, start, pmu.registers.read(PmuRegister::Pmc1)), 1000);
  }
}

TEST_F(DriverTest, EachCounterCountsItsOwnEvent) {
  open(selecting({0x52, 0x53, 0x54, 0x55, 0x56, 0x57, 0x58, 0x59}));
  for (std::uint16_t id = 0x52; id <= 0x59; ++id) pmu.registers.count({id}, id);
  pmu.run(10);
  EXPECT_THAT(close().value(),
              testing::ElementsAre(10, 20, 0x52, 0x53, 0x54, 0x55, 0x56, 0x57, 0x58, 0x59));
}

TEST_F(DriverTest, OutsideItsMaskAnEventReadsZeroAndAnIdleCounterNothing) {
  open(selecting({0x8c, 0, 0, 0, 0, 0x8c}));
  pmu.run(10);
  const CounterValues values = close().value();
  EXPECT_EQ(values[2], 0);
  EXPECT_EQ(values[3], std::nullopt);
  EXPECT_EQ(values[7], 20);
}

TEST_F(DriverTest, ADeadCounterIsNotCounted) {
  PmuDriver wary(pmu.registers, find_chip("m1"), all_counters_but(CounterMask::of(2)));
  wary.prepare(selecting({0x02, 0x02}));
  pmu.registers.kernel_write(PmuRegister::Pmc2, 0);
  const CounterValues values = wary.collect().value();
  EXPECT_EQ(values[2], std::nullopt);
  EXPECT_EQ(values[3], 0);
}

TEST_F(DriverTest, NeitherTheKernelNorAClosedWindowIsCounted) {
  driver.prepare({});
  pmu.run(5);
  pmu.registers.write(PmuRegister::Pmcr0, pmcr0::kRunning);
  pmu.registers.count_instructions(1000, Privilege::Kernel);
  pmu.registers.count_instructions(7);
  EXPECT_EQ(close().value()[kInstructionCounter], 7);
}

TEST_F(DriverTest, ACounterThatSomeoneResetsSpoilsTheRun) {
  open(selecting({0x02}));
  pmu.run(100);
  pmu.registers.kernel_write(PmuRegister::Pmc2, 0);
  pmu.run(100);
  EXPECT_FALSE(close());
}

TEST_F(DriverTest, PerfsReloadOfTheCycleCounterSpoilsTheRun) {
  for (const std::optional<std::uint64_t> freeze_after : {std::optional<std::uint64_t>(), {500}}) {
    open({}, freeze_after);
    pmu.registers.kernel_write(PmuRegister::Pmc0, (std::uint64_t{1} << 46) + 1);
    EXPECT_FALSE(close());
  }
}

TEST_F(DriverTest, AChangedControlRegisterSpoilsTheRun) {
  for (const auto& [which, bits] : std::vector<Write>{{PmuRegister::Pmcr0, 1 << 2},
                                                      {PmuRegister::Pmcr0, 1 << 13},
                                                      {PmuRegister::Pmcr1, 1 << 16},
                                                      {PmuRegister::Pmesr0, 0x100},
                                                      {PmuRegister::Pmesr1, 0x1}}) {
    driver.prepare({});
    kernel_sets(which, bits);
    EXPECT_FALSE(driver.collect()) << std::hex << bits;
  }
}

TEST_F(DriverTest, WhatPerfSetsForItsPlaceholderDoesNot) {
  driver.prepare({});
  kernel_sets(PmuRegister::Pmcr0, 0x400 | 0x800 | 0x1000);
  EXPECT_TRUE(driver.collect());
}

TEST_F(DriverTest, AnOverflowFreezesEveryCounterAndIsClearedAfterwards) {
  open(selecting({0x02}), 300);
  for (int cycle = 0; cycle < 1000; ++cycle) pmu.run(1);
  const CounterValues values = close(pmcr0::kRunningUntilOverflow).value();
  EXPECT_EQ(values[0], 300);
  EXPECT_EQ(values[1], 600);
  EXPECT_EQ(values[2], 300);
  EXPECT_EQ(pmu.registers.read(PmuRegister::Pmc0), 0);
}

TEST_F(DriverTest, AFrozenRunDuringWhichInterruptsCameOnIsSpoilt) {
  open({}, 300);
  EXPECT_FALSE(close(pmcr0::kRunningUntilOverflow | 0x400));
}

TEST_F(DriverTest, WithoutBitThirtyEveryAccessIsRefused) {
  pmu.registers.write(PmuRegister::Pmcr0, 0xff);
  EXPECT_EQ(failure_of([&] { pmu.registers.read(PmuRegister::Pmc0); }).kind, ErrorKind::Access);
  EXPECT_EQ(failure_of([&] { driver.prepare({}); }).kind, ErrorKind::Access);
}

}  // namespace
}  // namespace m1pmu
