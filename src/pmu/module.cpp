#include "pmu/module.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include "kmod/m1pmu_uapi.h"

namespace m1pmu {
namespace {

std::string why_no_device(const Topology& topology, const std::filesystem::path& root) {
  if (!topology.apple_silicon()) {
    return "this machine has no Apple CPU, so there is no Apple PMU to use. Run on Apple silicon "
           "under Linux, or run snippets on the simulator: `m1pmu measure --backend sim`";
  }
  if (!topology.apple_platform) {
    return "this is a virtual machine, or its device tree is not Apple's: the PMU's registers "
           "cannot be reached from it. Boot Linux on the Mac itself, or give `measure`, `sweep` "
           "and "
           "`scan` --backend perf or --backend sim";
  }
  std::error_code absent;
  if (std::filesystem::exists(root / "sys/module/m1pmu", absent)) {
    return "the m1pmu module is loaded, but " M1PMU_DEVICE
           " is missing. In a container, pass the device in (--device " M1PMU_DEVICE ")";
  }
  const bool unknown = topology.chip().name == unknown_chip().name;
  return fmt::format("the m1pmu module is not loaded. {}{}", kLoadModuleAdvice,
                     unknown ? ". This Apple part is not a known one, so it needs force=1" : "");
}

std::string why_refused(int error, int cpu, const ModuleInfo& module) {
  switch (error) {
    case EPERM:
      return fmt::format(
          "permission denied: the m1pmu module admits root and {}, and this is uid {}. Run under "
          "sudo, or reload it: `sudo rmmod m1pmu; sudo insmod kmod/m1pmu.ko owner={}`",
          module.owner ? fmt::format("uid {}", *module.owner) : "nobody else", geteuid(),
          geteuid());
    case EBUSY:
      return fmt::format(
          "CPU {} is busy: another m1pmu, or a program that uses its library, has leased it. Wait "
          "for that to end, or choose another CPU with --cpu",
          cpu);
    case EADDRINUSE:
      return fmt::format(
          "CPU {} is busy: a pinned perf event has its counters. Stop the system-wide `perf` or "
          "monitor that opened it, or choose another CPU with --cpu",
          cpu);
    case ENXIO:
      return fmt::format("CPU {} is offline. Choose another with --cpu", cpu);
    case EXDEV:
      return fmt::format(
          "something moved this thread off CPU {} before it had the lease. Stop whatever changes "
          "its affinity, and try again",
          cpu);
    case EOPNOTSUPP:
      return fmt::format(
          "CPU {} is an Apple part that the module does not know. To try it at the risk of a "
          "crash, load the module with force=1",
          cpu);
    case ECANCELED:
      return fmt::format(
          "the module could not reserve CPU {}'s counters against perf. `sudo dmesg` says why",
          cpu);
    case EIO:
      return fmt::format(
          "CPU {} does not open its PMU to programs: bit 30 of PMCR0 did not stay set. Try "
          "`m1pmu measure --backend perf`, and report it with `m1pmu doctor --json`",
          cpu);
    default:
      return fmt::format(
          "the module refused a lease of CPU {}: {}. Build the module and the tool from the same "
          "source",
          cpu, errno_text(error));
  }
}

std::string_view why_lost(std::uint32_t state) {
  switch (state) {
    case M1PMU_STATE_HELD:
      return "the lease belongs to another thread or process. Count on the thread that took it";
    case M1PMU_STATE_CLOSED:
      return "the program closed the lease's descriptor. Leave it open while counting";
    case M1PMU_STATE_EXITED:
    case M1PMU_STATE_EXECED:
      return "the thread that took the lease is gone. Take a lease on the thread that counts";
    case M1PMU_STATE_MIGRATED:
      return "the thread was moved to another CPU. Stop whatever changes its affinity or cpuset, "
             "and try again";
    case M1PMU_STATE_OFFLINE:
      return "the CPU went offline. Try again, on a CPU that stays online";
    case M1PMU_STATE_EVICTED:
      return "a pinned perf event took the counters. Stop the system-wide `perf` or monitor, and "
             "try again";
    default:
      return "bit 30 of PMCR0 was cleared. Unload any other module that writes the PMU, and run "
             "`m1pmu doctor`";
  }
}

}  // namespace

Descriptor open_module() {
  Descriptor device(open(M1PMU_DEVICE, O_RDONLY | O_CLOEXEC));
  if (!device) {
    const int error = errno;
    throw module_open_error(error, read_topology(), "/");
  }
  const int version = ioctl(device.get(), M1PMU_IOC_VERSION);
  if (version != M1PMU_ABI_VERSION) throw module_version_error(version);
  return device;
}

ModuleInfo query_module(const Descriptor& device) {
  m1pmu_info info{};
  if (ioctl(device.get(), M1PMU_IOC_INFO, &info) != 0) throw module_version_error(-1);
  ModuleInfo module{.may_lease = (info.flags & M1PMU_INFO_MAY_LEASE) != 0,
                    .forced = (info.flags & M1PMU_INFO_FORCED) != 0,
                    .bare_metal = (info.flags & M1PMU_INFO_EL2) != 0};
  if (info.owner != M1PMU_NO_OWNER) module.owner = info.owner;
  for (int cpu = 0; cpu < 64; ++cpu) {
    if ((info.leased_cpus >> cpu & 1) != 0) module.leased_cpus.push_back(cpu);
  }
  return module;
}

Error module_open_error(int error, const Topology& topology, const std::filesystem::path& root) {
  if (error == ENOENT || error == ENODEV || error == ENXIO) {
    return {ErrorKind::Access, why_no_device(topology, root)};
  }
  return {ErrorKind::Access,
          fmt::format("cannot open {}: {}. The module makes it readable by all: look for a udev "
                      "rule, a security policy or a container that hides it",
                      M1PMU_DEVICE, errno_text(error))};
}

Error module_version_error(int version) {
  const std::string seen = version < 0
                               ? "does not answer as the m1pmu module does"
                               : fmt::format("has interface version {}, and this program needs {}",
                                             version, M1PMU_ABI_VERSION);
  return {ErrorKind::Access,
          fmt::format("{} {}. Run `sudo rmmod m1pmu`, and take the module that came with this "
                      "program. {}",
                      M1PMU_DEVICE, seen, kLoadModuleAdvice)};
}

Error lease_refusal(int error, int cpu, const ModuleInfo& module) {
  return {ErrorKind::Access, why_refused(error, cpu, module)};
}

Error lease_loss(std::uint32_t state, int cpu) {
  return {ErrorKind::Access,
          fmt::format("access to the PMU of CPU {} was lost: {}", cpu, why_lost(state))};
}

}  // namespace m1pmu
