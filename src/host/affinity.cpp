#include "host/affinity.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "host/system_files.h"

namespace m1pmu {

std::vector<int> allowed_cpus() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

ScopedAffinity::ScopedAffinity(const std::vector<int>& cpus)
    : process_(getpid()), thread_(gettid()) {
  cpu_set_t set{};
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  if (sched_getaffinity(0, sizeof before_, &before_) == 0 &&
      sched_setaffinity(0, sizeof set, &set) == 0) {
    return;
  }
  throw Error(ErrorKind::Access,
              fmt::format("cannot run on CPU {}: it is offline, or outside this process's cpuset. "
                          "Choose one of {} with --cpu",
                          format_cpu_list(cpus), format_cpu_list(allowed_cpus())));
}

ScopedAffinity::~ScopedAffinity() {
  // A forked child's copy must not move the thread that made the original.
  sched_setaffinity(getpid() == process_ ? thread_ : 0, sizeof before_, &before_);
}

}  // namespace m1pmu
