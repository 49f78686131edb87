#include "host/perf_event.h"

#include <gmock/gmock.h>

#include <cerrno>

#include "host/perf_probe.h"
#include "support/errors.h"
#include "support/files.h"

namespace m1pmu {
namespace {

using testing::HasSubstr;

void add_perf_pmu(const Scratch& root, const std::string& name,
                  const std::vector<std::pair<std::string, std::string>>& files) {
  const std::string folder = "sys/bus/event_source/devices/" + name + "/";
  for (const auto& [file, text] : files) root.write(folder + file, text + "\n");
}

TEST(PerfPmu, EachCoreTypeHasItsOwn) {
  const Scratch root;
  add_perf_pmu(root, "software", {{"type", "1"}});
  add_perf_pmu(root, "uncore", {{"type", "12"}, {"cpumask", "0"}});
  add_perf_pmu(root, "apple_icestorm_pmu", {{"type", "8"}, {"cpus", "0-1,9-10"}});
  add_perf_pmu(root, "apple_firestorm_pmu",
               {{"type", "9"},
                {"cpus", "2-8"},
                {"format/event", "config:0-7"},
                {"events/cycles", "event=0x0002"},
                {"events/instructions", "event=0x008c"}});
  EXPECT_EQ(find_perf_pmus(root.path()).size(), 2);
  EXPECT_EQ(find_perf_pmu(9, root.path()).value().name, "apple_icestorm_pmu");
  EXPECT_FALSE(find_perf_pmu(11, root.path()));

  const PerfPmu pmu = find_perf_pmu(2, root.path()).value();
  EXPECT_TRUE(pmu.is_apple());
  EXPECT_EQ(pmu.cycles, (PerfEvent{9, 0x02}));
  EXPECT_EQ(pmu.instructions, (PerfEvent{9, 0x8c}));
  EXPECT_EQ(pmu.raw({0xbf}), (PerfEvent{9, 0xbf}));
  EXPECT_THAT(failure_of([&] { pmu.raw({0x5b3}); }).message, HasSubstr("0x5b3 does not fit"));
}

TEST(PerfPmu, AnM3sDriverTakesWideIdsWhateverItsFormatSays) {
  const Scratch root;
  root.write("sys/devices/system/cpu/cpu4/regs/identification/midr_el1", "0x611f0430\n");
  EXPECT_EQ(perf_pmu_name(find_chip("m3"), CoreType::Performance, root.path()), "");
  add_perf_pmu(root, "apple_everest_pmu",
               {{"type", "9"}, {"cpus", "4-7"}, {"format/event", "config:0-7"}});
  EXPECT_EQ(find_perf_pmu(4, root.path()).value().raw({0x5b3}), (PerfEvent{9, 0x5b3}));
  EXPECT_EQ(perf_pmu_name(find_chip("m3"), CoreType::Performance, root.path()),
            "apple_everest_pmu");
}

TEST(PerfPmu, AGenericEventNamesItsPmuOnlyWhereThereAreSeveral) {
  const Scratch root;
  add_perf_pmu(root, "cpu", {{"type", "4"}, {"format/event", "config:0-7,32-35"}});
  EXPECT_EQ(find_perf_pmu(63, root.path()).value().instructions,
            (PerfEvent{PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS}));
  EXPECT_EQ((PerfPmu{"cpu_atom", 10, {4}}.generic(PERF_COUNT_HW_INSTRUCTIONS).config),
            0xa'0000'0001);
}

// Linux stops both clocks of a child's pinned group that meets a lease, and tells nobody.
TEST(PerfGroup, IsPinnedOnlyWhereAReadWouldShowThatItHasStopped) {
  EXPECT_TRUE(perf_attributes({}, {}, true).pinned);
  EXPECT_FALSE(perf_attributes({}, {.inherit = true}, true).pinned);
}

TEST(PerfError, ARefusalStatesTheSettingAndTheValueNeeded) {
  const Scratch root;
  root.write("proc/sys/kernel/perf_event_paranoid", "3\n");
  EXPECT_THAT(perf_error(EACCES, {}, root.path()).what(),
              testing::AllOf(HasSubstr("is 3"), HasSubstr("perf_event_paranoid=2")));
  root.write("proc/sys/kernel/perf_event_paranoid", "2\n");
  EXPECT_THAT(perf_error(EACCES, {.kernel = true}, root.path()).what(),
              HasSubstr("perf_event_paranoid=1"));
  EXPECT_THAT(perf_error(EPERM, {}, root.path()).what(), HasSubstr("container"));
}

TEST(PerfReading, ARunThatWasCountedOnlyInPartIsIncomplete) {
  const PerfReading first{{100, 7}, 1000, 1000};
  EXPECT_TRUE(first.since({}).complete());
  const PerfReading second = PerfReading{{150, 7}, 2000, 1400}.since(first);
  EXPECT_THAT(second.counts, testing::ElementsAre(50, 0));
  EXPECT_FALSE(second.complete());
  EXPECT_FALSE(first.since(first).complete());
}

}  // namespace
}  // namespace m1pmu
