#include "host/topology.h"

#include <gmock/gmock.h>

#include "host/affinity.h"
#include "host/distribution.h"
#include "host/system_files.h"
#include "support/errors.h"
#include "support/made_up_machine.h"

namespace m1pmu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// An M1 Ultra's first twelve CPUs, with no caches, dies or clusters in sysfs and CPU 5 offline.
void become_sparse_ultra(const MadeUpMachine& machine) {
  for (int cpu = 0; cpu < 12; ++cpu) {
    const bool efficiency = cpu == 0 || cpu == 1 || cpu == 9 || cpu == 10;
    if (cpu != 5) machine.add_cpu(cpu, efficiency ? 0x612f0280 : 0x612f0290);
  }
  machine.cpu_file(5, "online", "0");
  machine.write("sys/devices/system/cpu/cpufreq/policy0", "");
}

TEST(Topology, CoreTypesComeFromEachCpuAndMissingFactsStayUnknown) {
  const MadeUpMachine machine;
  become_sparse_ultra(machine);
  const Topology topology = machine.topology();
  EXPECT_EQ(topology.chip_name(), "m1");
  EXPECT_THAT(topology.online(CoreType::Efficiency), ElementsAre(0, 1, 9, 10));
  EXPECT_THAT(topology.online(CoreType::Performance), ElementsAre(2, 3, 4, 6, 7, 8, 11));
  EXPECT_EQ(topology.core_name(topology.cpus[9]), "icestorm");
  EXPECT_EQ(topology.core_name(topology.cpus[5]), "unknown");
  EXPECT_EQ(topology.cpus[2].cluster, std::nullopt);
}

TEST(Topology, TheDeviceTreeNamesAnOfflineCore) {
  const MadeUpMachine machine;
  become_sparse_ultra(machine);
  machine.write("sys/devices/system/cpu/cpu5/of_node/compatible", {"apple,firestorm\0", 16});
  EXPECT_EQ(machine.topology().cpus[5].core, CoreType::Performance);
}

TEST(Topology, NamingAnUnusableCpuListsTheUsableOnes) {
  const MadeUpMachine machine;
  become_sparse_ultra(machine);
  const Topology topology = machine.topology();
  const auto refusal = [&](std::optional<CoreType> core, int cpu) {
    return failure_of([&] { topology.choose_cpu(core, cpu); }).message;
  };
  EXPECT_EQ(refusal({}, 5),
            "CPU 5 is offline. The usable CPUs are 0-4,6-11 (performance: 2-4,6-8,11; efficiency: "
            "0-1,9-10)");
  EXPECT_THAT(refusal({}, 12), HasSubstr("there is no CPU 12"));
  EXPECT_THAT(refusal(CoreType::Performance, 9), HasSubstr("not one of the performance cores"));
}

TEST(Topology, TheDefaultIsAFreePerformanceCoreThatTheProcessMayUse) {
  const MadeUpMachine machine;
  machine.become_m1();
  EXPECT_EQ(machine.topology().choose_cpu({}, {}).number, 3);
  EXPECT_EQ(machine.topology().choose_cpu({}, {}, {3}).number, 2);
  EXPECT_EQ(machine.topology().choose_cpu({}, {}, {2, 3}).core, CoreType::Performance);
  EXPECT_EQ(machine.topology().choose_cpu(CoreType::Efficiency, {}).number, 1);
  machine.write("proc/thread-self/status", "Name:\tx\nCpus_allowed_list:\t0,2\n");
  EXPECT_EQ(machine.topology().choose_cpu({}, {}).number, 2);
}

TEST(Topology, AnM5ProHasMiddleCoresAndNoEfficiencyCores) {
  const MadeUpMachine machine;
  machine.add_cpu(0, 0x610f0640);
  machine.add_cpu(1, 0x610f0650);
  const Topology topology = machine.topology();
  EXPECT_EQ(topology.core_name(topology.choose_cpu({}, {})), "m5-p");
  EXPECT_EQ(topology.core_name(topology.choose_cpu(CoreType::Middle, {})), "m5-m");
  EXPECT_THAT(failure_of([&] { topology.choose_cpu(CoreType::Efficiency, {}); }).message,
              HasSubstr("(performance: 1; middle: 0)"));
}

TEST(Topology, AnUnknownPartInheritsNoChipAndIsSortedByCapacity) {
  const MadeUpMachine machine;
  machine.add_cpu(0, 0x610f0ff0);
  machine.add_cpu(1, 0x610f0fe0);
  EXPECT_EQ(machine.topology().chip_name(), "unknown");
  EXPECT_EQ(machine.topology().cpus[0].core, std::nullopt);
  machine.cpu_file(0, "cpu_capacity", "1024");
  machine.cpu_file(1, "cpu_capacity", "400");
  EXPECT_THAT(machine.topology().online(CoreType::Performance), ElementsAre(0));
  EXPECT_THAT(machine.topology().online(CoreType::Efficiency), ElementsAre(1));
  EXPECT_THAT(failure_of([&] { machine.topology().require_chip("m1"); }).message,
              HasSubstr("this machine's chip is unknown"));
}

TEST(Topology, AnUnknownPartsOnlyOnlineCoreIsOfNoKnownType) {
  const MadeUpMachine machine;
  machine.add_cpu(0, 0x610f0fe0);
  machine.cpu_file(1, "online", "0");
  EXPECT_EQ(machine.topology().choose_cpu({}, {}).core, std::nullopt);
}

TEST(Topology, WithoutSysfsItReadsCpuinfo) {
  const MadeUpMachine machine;
  machine.write("proc/cpuinfo",
                "processor\t: 0\nCPU implementer\t: 0x61\nCPU variant\t: 0x1\nCPU part\t: 0x032\n\n"
                "processor\t: 1\nCPU implementer\t: 0x61\nCPU variant\t: 0x1\nCPU part\t: 0x033\n");
  const Topology topology = machine.topology();
  EXPECT_EQ(topology.chip_name(), "m2");
  EXPECT_EQ(topology.choose_cpu({}, {}).midr, 0x611f0330);
  EXPECT_FALSE(topology.apple_platform);
}

TEST(Topology, OtherMachinesHaveNoChipAndOneCoreType) {
  const MadeUpMachine machine;
  machine.cpu_file(0, "topology/cluster_id", "-1");
  machine.cpu_file(1, "topology/cluster_id", "8");
  const Topology topology = machine.topology();
  EXPECT_EQ(topology.chip_name(), std::nullopt);
  EXPECT_THAT(topology.online(CoreType::Performance), ElementsAre(0, 1));
  EXPECT_EQ(topology.cpus[0].cluster, std::nullopt);
  EXPECT_THAT(failure_of([&] { topology.choose_cpu(CoreType::Efficiency, {}); }).message,
              HasSubstr("no efficiency core"));
}

TEST(Topology, CpuListsSurviveARoundTripAndNonsenseGivesNone) {
  EXPECT_EQ(format_cpu_list(parse_cpu_list("0-3,8,10-11\n")), "0-3,8,10-11");
  for (const char* text : {"", "-", "x", "3-1", "99999999999"}) {
    EXPECT_THAT(parse_cpu_list(text), testing::IsEmpty()) << text;
  }
}

TEST(ScopedAffinity, PinsTheThreadAndGivesItsCpusBack) {
  const std::vector<int> before = allowed_cpus();
  {
    const ScopedAffinity pinned({before.back()});
    EXPECT_THAT(allowed_cpus(), ElementsAre(before.back()));
  }
  EXPECT_EQ(allowed_cpus(), before);
  EXPECT_EQ(failure_of([] { const ScopedAffinity pinned({1023}); }).kind, ErrorKind::Access);
}

TEST(Distribution, EachIsToldItsOwnHeadersPackage) {
  const auto advice = [](const std::string& release, const std::string& kernel, int page) {
    const Scratch root;
    root.write("etc/os-release", release);
    return read_distribution(root.path()).headers_advice(kernel, page);
  };
  EXPECT_THAT(advice("ID=fedora-asahi-remix\nID_LIKE=fedora\n", "6.12.4-400.asahi.fc41", 16384),
              HasSubstr("sudo dnf install kernel-16k-devel"));
  EXPECT_THAT(advice("ID=archarm\nID_LIKE=arch\n", "6.12.4-asahi-1", 16384),
              HasSubstr("sudo pacman -S linux-asahi-headers"));
  EXPECT_THAT(advice("ID=ubuntu\nID_LIKE=debian\n", "6.11.0-1001-asahi-arm", 16384),
              HasSubstr("apt install linux-headers-asahi-arm"));
  EXPECT_THAT(advice("ID=\"debian\"\n", "6.12.12-asahi", 16384), HasSubstr("linux-headers-asahi`"));
  EXPECT_THAT(advice("ID=debian\n", "6.12.9-arm64-16k", 16384),
              HasSubstr("linux-headers-arm64-16k"));
  EXPECT_THAT(advice("ID=debian\n", "6.1.0-28-arm64", 4096),
              HasSubstr("linux-headers-6.1.0-28-arm64"));
  EXPECT_THAT(advice("ID=nixos\n", "6.12.4", 16384), HasSubstr("headers for kernel 6.12.4"));
}

}  // namespace
}  // namespace m1pmu
