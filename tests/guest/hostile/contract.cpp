// The promises of m1pmu_uapi.h, one by one.
#include <linux/capability.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>

#include "scenario.h"

namespace hostile {
namespace {

constexpr int kCpu = 1;
constexpr int kOtherCpu = 2;

void starts_clean() {
  {
    const Device earlier;
    earlier.take(kCpu);
    Registers dirty{kEl0Access, kCountKernel, 1, 2};
    dirty.pmc.fill(3);
    write_registers(dirty);
  }
  const Device device;
  require(!has_access(), "there is no access before the lease");
  require_equal(device.status().state, M1PMU_STATE_NONE, "the status page says so");
  require_equal(device.check(), ENOLCK, "and so does the check");
  device.take(kCpu);
  const Registers seen = read_registers();
  require_equal(seen.pmcr0, 0x40000000, "PMCR0 gives EL0 access and runs nothing");
  require_equal(seen.pmcr1, 0x3000000ff00, "PMCR1 counts EL0 alone");
  require_equal(seen.pmesr0 | seen.pmesr1, 0, "no event is selected");
  for (const uint64_t count : seen.pmc) require_equal(count, 0, "every counter is at zero");
  require_equal(device.status().state, M1PMU_STATE_HELD, "the status page says held");
  require_equal(device.status().flags, perf_has_driver() ? M1PMU_STATUS_RESERVED : 0,
                "the status page says whether perf is kept off");
}

void describes_itself() {
  const Device held;
  held.take(kOtherCpu);
  in_child([] {
    become(kStranger);
    const Device device;
    require_equal(ioctl(device.fd(), M1PMU_IOC_VERSION), M1PMU_ABI_VERSION, "the version is ours");
    require_equal(device.info().owner, kOwner, "the owner is named");
    require_equal(device.info().flags, 0, "a stranger may not lease");
    require_equal(device.info().leased_cpus, 1U << kOtherCpu, "the leased CPU is listed");
  });
  require_equal(held.info().flags, M1PMU_INFO_MAY_LEASE, "root may lease");
}

void admits_only_owner() {
  pin(kCpu);
  const Device opened_by_root;
  in_child([] {
    become(kOwner);
    Device().take(kCpu);
  });
  in_child([&] {
    become(kStranger);
    require_equal(opened_by_root.lease(kCpu), EPERM, "root's descriptor carries no right");
    require(unshare(CLONE_NEWUSER) == 0, "unshare works");
    require_equal(Device().lease(kCpu), EPERM, "a user namespace's capabilities do not count");
  });
  in_child([] {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    require(syscall(SYS_capget, &header, sets) == 0, "capget works");
    sets[0].effective &= ~CAP_TO_MASK(CAP_SYS_RAWIO);
    require(syscall(SYS_capset, &header, sets) == 0, "capset works");
    require_equal(Device().lease(kCpu), EPERM, "root needs CAP_SYS_RAWIO");
  });
}

void outlives_privileges() {
  in_child([] {
    const Device device;
    device.take(kCpu);
    become(kStranger);
    device.sleep_through_a_switch();
    require(has_access(), "the holder still has access");
  });
}

void needs_one_online_cpu() {
  const Device device;
  cpu_set_t two;
  CPU_ZERO(&two);
  CPU_SET(kCpu, &two);
  CPU_SET(kOtherCpu, &two);
  pin(kCpu);
  require(sched_setaffinity(0, sizeof(two), &two) == 0, "sched_setaffinity works");
  require_equal(device.lease(kCpu), EXDEV, "a thread that may move is refused");
  pin(kHelperCpu);
  set_online(kCpu, false);
  require_equal(device.lease(kCpu), ENXIO, "an offline CPU is refused");
  set_online(kCpu, true);
  device.take(kCpu);
}

void guards_status_page() {
  const Device device;
  const size_t page = sysconf(_SC_PAGESIZE);
  const auto map = [&](size_t size, int protection, int flags, size_t offset) {
    void* address = mmap(nullptr, size, protection, flags, device.fd(), static_cast<off_t>(offset));
    return address == MAP_FAILED ? errno : 0;
  };
  require_equal(map(2 * page, PROT_READ, MAP_SHARED, 0), EINVAL, "there is one page");
  require_equal(map(page, PROT_READ, MAP_SHARED, page), EINVAL, "it is at offset 0");
  require_equal(map(page, PROT_WRITE, MAP_SHARED, 0), EACCES, "it cannot be mapped to write");
  require_equal(map(page, PROT_WRITE, MAP_PRIVATE, 0), EACCES, "nor to copy on write");
  void* address = mmap(nullptr, page, PROT_READ, MAP_PRIVATE, device.fd(), 0);
  require_equal(error_of(mprotect(address, page, PROT_WRITE)), EACCES, "nor be made writable");
  require(mremap(address, page, 2 * page, MREMAP_MAYMOVE) == MAP_FAILED, "nor grow");
}

void ends_at_close_though_mapped() {
  Device device;
  device.take(kCpu);
  const uint64_t before = device.status().switches;
  device.close();
  require(!has_access(), "the ex-holder gets SIGILL");
  require_equal(device.status().state, M1PMU_STATE_CLOSED, "the page outlives the descriptor");
  require(device.status().switches > before, "the end counts as a switch");
}

void frees_cpu_of_killed_sole_user() {
  wait_for(spawn([] {
    const Device device;
    device.take(kCpu);
    raise(SIGKILL);
  }));
  Device().take(kCpu);
}

void lets_migrant_lease_again() {
  const Device first;
  const Device second;
  const Device third;
  first.take(kCpu);
  second.take(kOtherCpu);
  third.take(kCpu);
  require_equal(first.status().state, M1PMU_STATE_MIGRATED, "the first lease ended");
  require_equal(first.lease(kCpu), EALREADY, "its file is used up");
  require_equal(second.check(), ENOLCK, "the second lease ended");
  close(dup(first.fd()));
  require_equal(third.check(), 0, "closing an old file leaves the new lease alone");
}

void disarms_interrupts_at_switch() {
  const Device device;
  device.take(kCpu);
  for (const uint64_t armed : {kFiqMode, kPmiOfOthers}) {
    try_write_pmcr0(kEl0Access | armed);
    device.sleep_through_a_switch();
    require_equal(read_registers().pmcr0, kEl0Access, "IMODE and the PMI bits come back clear");
  }
}

void keeps_counting_after_switch() {
  const Device device;
  device.take(kCpu);
  write_registers({.pmcr0 = kEl0Access | kRunAll, .pmcr1 = kCountEl0});
  tell_emulator("deep_idle", kCpu);
  const uint64_t cycles = read_registers().pmc[0];
  require(cycles > 0, "the count was kept");
  require(read_registers().pmc[0] > cycles, "the counter runs again");
}

void reports_bit_30_that_does_not_stick() {
  pin(kCpu);
  tell_emulator("drop_bit30", 1);
  const int error = Device().lease(kCpu);
  tell_emulator("drop_bit30", 0);
  require_equal(error, EIO, "the lease is refused");
}

void suspends_perf() {
  const PerfEvent here(kCpu, PerfEvent::Kind::Flexible);
  const PerfEvent elsewhere(kOtherCpu, PerfEvent::Kind::Pinned);
  Device device;
  require(here.is_running(), "the event runs before the lease");
  device.take(kCpu);
  require(!here.is_running(), "it waits during the lease");
  require(elsewhere.is_running(), "other CPUs are left to perf");
  device.close();
  require_soon([&] { return here.is_running(); }, "it runs again afterwards");
}

void yields_to_pinned_event() {
  const Device device;
  pin(kCpu);
  {
    const PerfEvent event(kCpu, PerfEvent::Kind::Pinned);
    require_equal(device.lease(kCpu), EADDRINUSE, "the lease is refused");
    require(event.is_running() && !has_access(), "the event keeps the PMU");
  }
  device.take(kCpu);
}

}  // namespace

void require_bad_arguments_refused(int cpu) {
  const Device device;
  const auto error = [&](unsigned long command) {
    return error_of(ioctl(device.fd(), command, nullptr));
  };
  const auto number = static_cast<uint32_t>(cpu);
  require_equal(error(_IO(M1PMU_IOC_TYPE, 0xff)), ENOTTY, "an unknown ioctl is refused");
  require_equal(error(_IOW(M1PMU_IOC_TYPE, _IOC_NR(M1PMU_IOC_LEASE), uint32_t)), ENOTTY,
                "a request of another size is refused");
  require_equal(error(M1PMU_IOC_LEASE), EFAULT, "a null request is refused");
  require_equal(error(M1PMU_IOC_INFO), EFAULT, "a null info is refused");
  require_equal(device.request({M1PMU_ABI_VERSION + 1, number, 0}), EPROTO,
                "another version is refused");
  require_equal(device.request({M1PMU_ABI_VERSION, number, 1}), EINVAL, "reserved must be 0");
  for (const int absent : {kCpus, INT_MAX, -1}) {
    require_equal(device.lease(absent), ENXIO, "a CPU that does not exist is refused");
  }
  require_equal(device.lease(kHelperCpu), EXDEV, "a CPU other than the caller's is refused");
}

std::vector<Case> contract_cases() {
  std::vector<Case> cases = {
      {"a lease starts with known registers", starts_clean},
      {"anyone can ask for the version, the owner and the leased CPUs", describes_itself},
      {"only the owner and CAP_SYS_RAWIO are admitted", admits_only_owner},
      {"a holder may drop its privileges", outlives_privileges},
      {"the taker must be pinned to one online CPU", needs_one_online_cpu},
      {"the status page is one read-only page", guards_status_page},
      {"close ends a lease whose page is still mapped", ends_at_close_though_mapped},
      {"the CPU of a killed holder can be leased at once", frees_cpu_of_killed_sole_user},
      {"a thread that moved can lease again at once", lets_migrant_lease_again},
      {"a switch disarms the interrupts that a holder armed", disarms_interrupts_at_switch},
      {"a bit 30 that does not stick is reported", reports_bit_30_that_does_not_stick},
      {"running counters go on after deep idle", keeps_counting_after_switch, Perf::Used},
      {"an earlier perf event waits for the lease to end", suspends_perf, Perf::Used},
      {"an earlier pinned perf event keeps the PMU", yields_to_pinned_event, Perf::Used},
  };
  for (Case& each : cases) {
    each.run = [run = each.run] {
      prepare_machine(0);
      run();
      require_machine_restored();
    };
  }
  return cases;
}

}  // namespace hostile
