#include "host/perf_probe.h"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include "host/affinity.h"
#include "host/topology.h"

namespace m1pmu {

PerfPmu probe_perf(int cpu) {
  const std::optional<PerfPmu> pmu = find_perf_pmu(cpu);
  if (!pmu) {
    throw Error(ErrorKind::Access,
                fmt::format("perf has no driver for the counters of CPU {}. Virtual machines "
                            "seldom have one. On a Mac, use the m1pmu module or a newer kernel",
                            cpu));
  }
  const ScopedAffinity pinned({cpu});
  PerfGroup group({});
  group.add(pmu->cycles);
  group.add(pmu->instructions);
  ioctl(group.leader(), PERF_EVENT_IOC_ENABLE, 0);
  for (int turn = 0; turn < 10'000; ++turn) __asm__ volatile("");
  ioctl(group.leader(), PERF_EVENT_IOC_DISABLE, 0);

  const std::optional<PerfReading> reading = group.read();
  if (!reading || !reading->complete()) throw perf_counters_taken(cpu);
  if (reading->counts[0] == 0 || reading->counts[1] == 0) {
    throw Error(ErrorKind::Access,
                fmt::format("the events of {} open, but count nothing on CPU {}. In a virtual "
                            "machine, turn its PMU on",
                            pmu->name, cpu));
  }
  return *pmu;
}

std::string perf_pmu_name(const Chip& chip, CoreType core, const std::filesystem::path& root) {
  const Topology topology = read_topology(root);
  const std::vector<int> cpus = topology.online(core);
  if (topology.chip_name() != chip.name || cpus.empty()) {
    return has_linux_driver(chip) ? usual_pmu_name(chip, core) : "";
  }
  const std::optional<PerfPmu> pmu = find_perf_pmu(cpus.front(), root);
  return pmu && pmu->is_apple() ? pmu->name : "";
}

Error perf_counters_taken(int cpu) {
  return {ErrorKind::Access,
          fmt::format("CPU {} is busy: an m1pmu lease or a pinned perf event has its counters. "
                      "Wait for that to end, or choose another CPU with --cpu",
                      cpu)};
}

}  // namespace m1pmu
