#include <gmock/gmock.h>

#include <map>

#include "experiment/doctor/counter_checks.h"
#include "experiment/doctor/machine_checks.h"
#include "render/listings/checkup.h"
#include "support/made_up_machine.h"
#include "support/mock_pmu.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

// What each test that has this status saw, by name.
std::map<std::string, std::string> counter_checks_with(CheckStatus status, MockPmu& mock,
                                                       const Chip& believed) {
  TestedPmu pmu{mock.registers, mock.spin, {believed, kAllCounters}};
  std::map<std::string, std::string> seen;
  for (const SelfTest& test : counter_tests(pmu)) {
    const Check check = run_self_test(test);
    if (check.status == status) seen[check.name] = check.seen;
  }
  return seen;
}

auto failed_counter_checks(MockPmu& mock) {
  return counter_checks_with(CheckStatus::Failed, mock, mock.table.chip());
}

TEST(Doctor, EveryCounterTestPassesOnEachChipsMock) {
  for (const Chip& chip : known_chips()) {
    MockPmu mock(chip);
    EXPECT_EQ(counter_checks_with(CheckStatus::Ok, mock, chip).size(), 8) << chip.name;
  }
}

TEST(Doctor, NamesADeadCounterAndBlamesNothingElse) {
  MockPmu mock(find_chip("m1"));
  mock.alive = all_counters_but(CounterMask::of(6));
  EXPECT_THAT(failed_counter_checks(mock),
              ElementsAre(Pair("counters", HasSubstr("counter 6 is dead"))));
}

TEST(Doctor, NamesADeadSecondSelector) {
  MockPmu mock(find_chip("m1"));
  mock.alive = {0x03c};
  EXPECT_THAT(failed_counter_checks(mock),
              ElementsAre(Pair("counters", HasSubstr("6-9")), Pair("pmesr1", HasSubstr("PMESR1"))));
}

TEST(Doctor, GivesBothNumbersWhenInstructionsAreMiscounted) {
  MockPmu mock(find_chip("m1"));
  mock.spin = [&](std::uint64_t turns) { mock.run(turns * 3 / 2); };
  EXPECT_THAT(failed_counter_checks(mock),
              ElementsAre(Pair("instructions", "100000 instructions read as 150000")));
}

TEST(Doctor, NoticesCountersThatDisagree) {
  MockPmu mock(find_chip("m1"));
  mock.spin = [&](std::uint64_t turns) {
    mock.run(turns);
    mock.registers.count({0x02}, turns);
  };
  EXPECT_THAT(failed_counter_checks(mock), ElementsAre(Pair("same-event", testing::_)));
}

TEST(Doctor, NoticesWidthsThatAreNotTheTables) {
  MockPmu mock(find_chip("m2"));
  EXPECT_THAT(counter_checks_with(CheckStatus::Failed, mock, find_chip("m3")),
              testing::Contains(Pair("widths", HasSubstr("8-bit selectors, where m3"))));
}

TEST(Doctor, AnUnknownPartSkipsOnlyWhatNeedsNames) {
  MockPmu mock(find_chip("m1"));
  EXPECT_THAT(counter_checks_with(CheckStatus::Failed, mock, unknown_chip()), testing::IsEmpty());
  EXPECT_THAT(counter_checks_with(CheckStatus::Skipped, mock, unknown_chip()),
              ElementsAre(testing::Key("outside-mask"), testing::Key("same-event")));
}

TEST(Doctor, GivesTheCommandThatHoldsTheClockSteady) {
  const MadeUpMachine root;
  root.become_m1();
  EXPECT_FALSE(check_governor(root.topology().cpus));
  root.cpu_file(0, "cpufreq/scaling_governor", "performance");
  EXPECT_EQ(check_governor(root.topology().cpus).value().status, CheckStatus::Ok);
  root.cpu_file(3, "cpufreq/scaling_governor", "schedutil");
  const Topology topology = root.topology();
  EXPECT_EQ(check_governor(topology.cpus).value().status, CheckStatus::Warning);
  EXPECT_THAT(check_governor(topology.cpus).value().remedy,
              HasSubstr("echo performance | sudo tee"));
  EXPECT_EQ(topology.identity(topology.cpus[3]).at("governor"), "schedutil");
}

TEST(Doctor, MissingHeadersMatterUntilTheModuleIsLoaded) {
  const MadeUpMachine root;
  root.become_m1();
  root.write("etc/os-release", "ID=fedora-asahi-remix\n");
  root.write("proc/sys/kernel/osrelease", "6.12.4\n");
  const Machine machine = read_machine(root.path(), 16384);
  EXPECT_EQ(check_headers(machine, false).status, CheckStatus::Failed);
  EXPECT_THAT(check_headers(machine, false).remedy, HasSubstr("dnf install kernel-16k-devel"));
  EXPECT_EQ(check_headers(machine, true).status, CheckStatus::Skipped);
  root.write("lib/modules/6.12.4/build/Makefile", "");
  EXPECT_EQ(check_headers(machine, false).status, CheckStatus::Ok);
}

TEST(Doctor, TellsAVirtualMachineFromAMac) {
  const MadeUpMachine root;
  root.add_cpu(0, 0x610f0000);
  const Machine machine = read_machine(root.path(), 4096);
  EXPECT_EQ(check_chip(machine).status, CheckStatus::Warning);
  EXPECT_THAT(check_platform(machine).seen, HasSubstr("virtual machine"));
}

TEST(Doctor, MissingFactsPrintAsUnknownAndTheMachinesTextStaysText) {
  const MadeUpMachine root;
  root.become_m1();
  root.cpu_file(4, "online", "0");
  root.write("sys/firmware/devicetree/base/model", "Mac\x1b[2J");
  const std::string text =
      render_checkup(describe_machine(read_machine(root.path(), 16384)), Format::Text);
  EXPECT_THAT(text, HasSubstr("machine Mac\\x1b[2J; kernel unknown"));
  EXPECT_THAT(text, HasSubstr("2-3  firestorm  0x611f0231  unknown\n"));
  EXPECT_THAT(text, HasSubstr("4    unknown    unknown     unknown  offline\n"));
}

}  // namespace
}  // namespace m1pmu
